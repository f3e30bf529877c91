"""What people call the columns of a table of reviews."""

import re
import unicodedata
from functools import lru_cache

_ROLES = {
    "text": re.compile(
        r"(user|customer|product|raw|full)?"
        r"((review|comment|tweet|sentence|message|feedback)s?(text|content|body)?|texts?|texta|contents?|body)"
        r"|(用户|客户|顾客|买家|商品|产品|微博)?"
        r"((评论|評論|点评|留言|弹幕|短评|影评|书评|反馈|评语|初评)(内容|內容|文本|正文|详情)?"
        r"|(评价|評價)(内容|內容|文本|正文|详情)|内容|內容|文本|正文|句子)"
    ),
    "label": re.compile(
        r"labels?|class|target|y|polarity|emotion|sentiment(label|value|class)?"
        r"|标签|標籤|标注|类别|類別|分类|极性|情绪|情感(标签|倾向|极性|类别|分类)?|(评价|评论)类型|是否(推荐|满意)"
    ),
    "rating": re.compile(
        r"(user|review|comment|overall)?(stars?|(star)?ratings?|score)|overall"
        r"|(用户|商品|评论|评价|总体|综合)?(评分|評分|得分|打分|分数|星级|星級|星数|满意度|滿意度)"
    ),
    # Its values say whether it holds texts or labels.
    "either": re.compile(r"(用户|商品)?(评价|評價)"),
}
_NEVER_TEXT = re.compile(
    r"id|.*(name|date|time|url|link)|(user|product|item|order|shop)(id)?|author|brand|model|category|city|address"
    r"|location|price|sku|e?mail|phone|colou?r"
    r"|.*(名称|名稱|姓名|昵称|用户名|品名|店名|编号|序号|单号|时间|時間|日期|链接|地址|品牌|型号|规格|价格|城市|地区|属地|颜色)"
    r"|用户|会员|作者|商品|产品|店铺"
)


def name_key(name: str) -> str:
    """A column's name without its case, spacing or a remark in brackets."""
    return re.sub(r"(?<=.)\([^(]*\)|[\s_\ufeff-]", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=4096)
def role(name: str) -> str:
    """What a column of this name holds: "text", "label", "rating", "either" or, if unknown, ""."""
    if len(name) > 40:
        return ""
    # A nested JSON key, such as data.text, goes by its last part.
    key = name_key(name.rpartition(".")[2] if re.fullmatch(r"\w+(\.\w+)+", name) else name)
    return next((found for found, pattern in _ROLES.items() if pattern.fullmatch(key)), "")


def is_never_text(name: str) -> bool:
    """Whether a column of this name holds facts such as names, brands or addresses, and never reviews."""
    return len(name) <= 40 and bool(_NEVER_TEXT.fullmatch(name_key(name.rpartition(".")[2])))

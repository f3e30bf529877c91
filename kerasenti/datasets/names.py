"""What people call the text and label columns."""

import re
import unicodedata
from collections.abc import Sequence

_TEXT = re.compile(
    r"(user|customer|product|raw)?((review|comment|tweet|sentence|message|feedback)s?(text|content|body)?"
    r"|texts?|texta|contents?|body)"
    r"|(用户|客户|顾客|买家|商品|产品|微博)?"
    r"((评论|評論|点评|留言|弹幕|短评|影评|反馈|评语)(内容|內容|文本|正文|详情)?"
    r"|(评价|評價)(内容|內容|文本|正文|详情)|内容|內容|文本|正文|句子)"
)
_LABEL = re.compile(
    r"labels?|class|target|y|polarity|emotion|sentiment(label|value|class)?"
    r"|标签|標籤|标注|类别|類別|分类|极性|情绪|情感(标签|倾向|极性|类别|分类)?|(评价|评论)类型"
)
_RATING = re.compile(
    r"(user|review|overall)?(stars?|(star)?ratings?|score)|overall"
    r"|(用户|商品|评论|评价|总体|综合)?(评分|評分|得分|打分|分数|星级|星級|星数)"
)
_EITHER = {"评价", "評價", "用户评价", "商品评价"}


def key(name: str) -> str:
    """A column's name without its case, spacing or a remark in brackets."""
    return re.sub(r"(?<=.)\(.*\)|[\s_\ufeff-]", "", unicodedata.normalize("NFKC", name).casefold())


def role(name: str) -> str:
    """What a column of this name holds: "text", "label", "rating", "either" (its values decide) or ""."""
    if len(name) > 40:
        return ""
    plain = key(name)
    for found, pattern in (("text", _TEXT), ("label", _LABEL), ("rating", _RATING)):
        if pattern.fullmatch(plain):
            return found
    return "either" if plain in _EITHER else ""


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number added to each that is empty or already taken."""
    result: list[str] = []
    for position, name in enumerate(names, 1):
        base = candidate = name or f"column{position}"
        number = 1
        while candidate in result or (candidate != name and candidate in names):
            number += 1
            candidate = f"{base}_{number}"
        result.append(candidate)
    return result

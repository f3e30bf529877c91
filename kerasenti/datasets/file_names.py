"""What the name of a file or folder says: its class, or its part of a split."""

import re
from pathlib import PurePath

from kerasenti.datasets.label_words import is_polarity_word, standard_name

SPLITS = {
    **dict.fromkeys(["train", "training", "训练", "训练集"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "验证", "验证集"], "dev"),
    **dict.fromkeys(["test", "testing", "测试", "测试集"], "test"),
}

_SPLIT_WORD = re.compile(r"[a-z]+|训练|验证|测试")
# 中差评 and 正负面 name several classes.
_CLASS_WORD = re.compile(
    r"(?<![a-z])(?:very[ _-])?(?:pos(?:itive)?|neg(?:ative)?|neu(?:tral)?|good|bad)(?![a-z])"
    r"|(?<![好中差正负])(?:[好中差][评評]|[正负負][面向]|中性|积极|消极)"
)


def class_in_name(file: PurePath) -> str | None:
    """The one class that a file's name holds, as in pos.txt, 5星.csv, neg_comment.txt or 京东好评.xlsx."""
    if is_polarity_word(file.stem):
        return file.stem
    found = {standard_name(word) for word in _CLASS_WORD.findall(_lower_case(file.name))}
    return found.pop() if len(found) == 1 else None


def split_in_name(file: PurePath) -> str | None:
    """The one part that a file's name holds, as in weibo_train.csv or test-00000-of-00001.parquet."""
    found = {SPLITS[word] for word in _SPLIT_WORD.findall(_lower_case(file.name)) if word in SPLITS}
    return found.pop() if len(found) == 1 else None


def _lower_case(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()

"""What one label means. The words are in recipes/labels.toml."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from kerasenti import recipes
from kerasenti.support.errors import KerasentiError

POLARITIES = ("very_negative", "negative", "neutral", "positive", "very_positive")
"""The standard class names. A label's *level* is its place here, from -2 to 2."""

Meanings = str | Mapping[Any, str] | None
"""What --labels gave: "喜欢=positive,讨厌=negative", or the same as a mapping."""

_NUMBER = re.compile(r"[+-]?\d{1,30}(\.\d+)?(e[+-]?\d\d?)?")
_RATING = re.compile(
    r"(?:(?:all)?stars?-?)(?P<after>\d\d?)"
    r"|(?P<before>\d{1,3}(?:\.\d+)?)-?(?:[颗顆个]?星级?|分|stars?|(?:/|outof)(?P<top>5|10|100)(?:stars)?)"
    r"|(?P<numeral>[一二两三四五])[颗顆个]?(?:星级?|分)"
)
_NUMERALS = {"一": 1, "二": 2, "两": 2, "三": 3, "四": 4, "五": 5}


def label_key(label: object) -> str:
    """The same for labels that differ only in case, width or the way a number is written."""
    text = unicodedata.normalize("NFKC", "" if label is None else str(label))
    text = text.replace("\u2212", "-").strip().rstrip(".。").casefold().removeprefix("__label__")
    return f"{float(text) + 0:.15g}" if _NUMBER.fullmatch(text) else text


def _word(label: object) -> str:
    return re.sub(r"[\s_\ufe0f-]", "", label_key(label))


@cache
def _spellings() -> dict[str, str]:
    spellings = recipes.load("labels")["spellings"]
    return {_word(word): name for name, words in spellings.items() for word in (name, *words)}


@cache
def _rating_levels() -> dict[str, int]:
    levels = {word: POLARITIES.index(name) - 2 for word, name in _spellings().items()}
    for stars, words in recipes.load("labels")["ratings"].items():
        levels |= dict.fromkeys(map(_word, words), int(stars) - 3)
    return _with_modifiers(levels)


@cache
def _feeling_levels() -> dict[str, int]:
    feelings = recipes.load("labels")["feelings"]
    return _with_modifiers(
        {_word(word): POLARITIES.index(name) - 2 for name, words in feelings.items() for word in words}
    )


def _with_modifiers(levels: dict[str, int]) -> dict[str, int]:
    modifiers = recipes.load("labels")["modifiers"]
    praise = [word for word, level in levels.items() if level == 1]
    levels = {prefix + word: -1 for prefix in modifiers["negating"] for word in praise} | levels
    plain = {word: level for word, level in levels.items() if abs(level) == 1}
    strong = {prefix + word: 2 * level for prefix in modifiers["strong"] for word, level in plain.items()}
    mild = {prefix + word: level for prefix in modifiers["mild"] for word, level in plain.items()}
    return strong | mild | levels


def standard_name(label: object) -> str | None:
    """The standard class that this label spells: "positive" for "POS" or 好评."""
    return _spellings().get(_word(label))


def rating_level(label: object) -> int | None:
    """The level of a standard class, or of a word from a rating scale such as 力荐."""
    return _rating_levels().get(_word(label))


def word_level(label: object) -> int | None:
    """The level of any word whose polarity is plain, such as 喜欢."""
    level = rating_level(label)
    return _feeling_levels().get(_word(label)) if level is None else level


def written_rating(label: object) -> float | None:
    """The number in a rating that says it is one: 4星, 4 stars, 8/10 (which is 4), ★★★★☆."""
    key = re.sub(r"[\s_\ufe0f]", "", label_key(label))
    if re.fullmatch("[★⭐]{1,5}☆*", key):
        return len(key.rstrip("☆"))
    if not (match := _RATING.fullmatch(key)):
        return None
    if match["numeral"]:
        return _NUMERALS[match["numeral"]]
    return float(match["after"] or match["before"]) * 5 / int(match["top"] or 5)


def number_in(label: object) -> float | None:
    """The label as a number, if it is a number or a written rating."""
    key = label_key(label)
    return float(key) if _NUMBER.fullmatch(key) else written_rating(label)


def is_missing(label: object) -> bool:
    """Whether a label cell says that there is no label."""
    return label_key(label) in recipes.load("labels")["missing"]


def is_polarity_word(cell: str) -> bool:
    """Whether this is a word such as "pos" or 喜欢, or a rating such as 4星."""
    return len(cell) < 40 and (word_level(cell) is not None or written_rating(cell) is not None)


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a polarity, and so neither a column's name nor a review."""
    return len(cell) < 40 and _is_value(cell)


@lru_cache(maxsize=4096)
def _is_value(cell: str) -> bool:
    return cell.isdecimal() or number_in(cell) is not None or word_level(cell) is not None


def parse_meanings(meanings: Meanings) -> dict[str, str]:
    """The class name that the user gave to each label, by `label_key`."""
    if isinstance(meanings, str):
        parts = re.split("[,，;；、]", meanings.replace("＝", "="))
        pairs = [part.rpartition("=")[::2] for part in parts if part.strip()]
    elif isinstance(meanings, Mapping | None):
        pairs = list((meanings or {}).items())
    else:
        pairs = [("", "")]
    parsed: dict[str, str] = {}
    for label, meaning in pairs:
        key = label_key(label)
        if not key or not isinstance(meaning, str) or not meaning.strip():
            raise KerasentiError(
                f"--labels takes pairs such as 喜欢=positive,讨厌=negative; received {meanings!r}."
            )
        name = standard_name(meaning)
        if name is None:
            raise KerasentiError(
                f"--labels gives {label!r} the meaning {meaning!r}. Choose from: {', '.join(POLARITIES)}."
            )
        if parsed.setdefault(key, name) != name:
            raise KerasentiError(f"--labels gives {label!r} two meanings. Keep one.")
    return parsed

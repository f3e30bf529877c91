"""The cleaning that every model applies first."""

import html
import re
import unicodedata
from functools import lru_cache

from kerasenti import recipes
from kerasenti.support.errors import KerasentiError
from kerasenti.text.traditional import simplify

# A saved model records the version of the normalisation that it was trained with, and keeps using it.
#   1: markup, width, case and white space. Checkpoints of formats 1 and 2 use it.
#   2: also Traditional characters, spaces between Chinese words, and placeholders.
NORMALISATION = 2

CHINESE = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]+")
NOT_A_LETTER = re.compile(r"[\W_]+")

_COMMON_MARKS = [(mark, unicodedata.normalize("NFKC", mark)) for mark in "，！？（）：；～…"]
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>\u4e00-\u9fff]*|\s[^<>=]*=[^<>]*)?/?>")
# Crawlers write line breaks as a backslash and a letter. Lone surrogates cannot be encoded.
_SPACE = re.compile(r"\\[nrt]|[\x00-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u200b-\u200f\ufe0f\ufeff]")
# Digits, and the letters of scripts that put spaces between words: Latin, Greek, Cyrillic and Korean.
_SPACED_SCRIPT = "0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f\uac00-\ud7a3"
_NEEDLESS_SPACE = re.compile(f" (?:(?<![{_SPACED_SCRIPT}] )|(?![{_SPACED_SCRIPT}]))")
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])")
# Words have 1.6 characters on average, and the phrases that people separate with spaces have 3 or more.
_LONGEST_MEAN_WORD = 2.5

_PLACEHOLDER = re.compile("|".join(recipes.load("cleaning")["placeholders"]))
_EXACT_PLACEHOLDERS = frozenset(recipes.load("cleaning")["exact_placeholders"])
_LONGEST_PLACEHOLDER = 40


def clean(text: str, strip_html: bool = True, lower: bool = True, normalisation: int = NORMALISATION) -> str:
    """A text as the models see it. A shop's placeholder, such as 此用户没有填写评价, becomes "".

    Args:
        text: A review.
        strip_html: Whether to remove tags and decode entities.
        lower: Whether to change capital letters to lower case.
        normalisation: The version of the cleaning. A saved model has its own: use its `tokenizer.clean`.

    Example:
        >>> clean("<b>爛 東西</b>，ＯＫ")
        '烂东西,ok'
    """
    text = _normalise(text, strip_html, lower, normalisation)
    if normalisation > 1 and _is_placeholder(text):
        return ""
    return text


@lru_cache(maxsize=65_536)  # Each run of a study cleans its lexicon again.
def clean_word(word: str, normalisation: int = NORMALISATION) -> str:
    """A word of a lexicon, stop list or vector file, spelled as it is in cleaned text."""
    return _normalise(word, False, True, normalisation)


def is_empty(text: str) -> bool:
    """Whether a text is blank, or only markup, or what a shop or survey writes in place of no text."""
    return not clean(text)


def mark_pauses(text: str) -> str:
    """The text with a comma for each space that ends a Chinese phrase, as in 屏幕很好 电池不行.

    `clean` removes those spaces, so call this first to find clauses. A text that has been cut into words
    (屏幕 很 好) has no such spaces.
    """
    if not _SPACE_IN_CHINESE.search(text):
        return text
    runs = CHINESE.findall(text)
    if sum(map(len, runs)) <= _LONGEST_MEAN_WORD * len(runs):
        return text
    return _SPACE_IN_CHINESE.sub("，", text)


def check_normalisation(version: int) -> None:
    if version not in range(1, NORMALISATION + 1):
        raise KerasentiError(
            f"This model cleans text with normalisation {version!r}, and this kerasenti knows only "
            f"1 to {NORMALISATION}. Upgrade kerasenti."
        )


def _normalise(text: str, strip_html: bool, lower: bool, version: int) -> str:
    if strip_html and ("<" in text or "&" in text):
        text = html.unescape(_TAG.sub(" ", text))
    # Folding the common marks first lets most reviews pass Unicode's quick check.
    for wide, narrow in _COMMON_MARKS:
        if wide in text:
            text = text.replace(wide, narrow)
    text = unicodedata.normalize("NFKC", text)
    if not text.isprintable() or "\\" in text or "\ufe0f" in text:
        text = _INVISIBLE.sub("", _SPACE.sub(" ", text))
    text = " ".join((text.lower() if lower else text).split())
    if version == 1 or not CHINESE.search(text):
        return text
    if " " in text:
        text = _NEEDLESS_SPACE.sub("", text)
    return simplify(text)


def _is_placeholder(cleaned: str) -> bool:
    if len(cleaned) > _LONGEST_PLACEHOLDER:
        return False
    return cleaned.lower() in _EXACT_PLACEHOLDERS or bool(
        _PLACEHOLDER.fullmatch(NOT_A_LETTER.sub("", cleaned))
    )

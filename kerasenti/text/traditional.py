"""Traditional characters to Simplified ones, leaving Simplified text as it is."""

import re
from collections.abc import Callable
from functools import cache

from kerasenti import recipes

_DATA = recipes.load("cleaning")
_VARIANTS = [(re.compile(old), new) for old, new in _DATA["variants"].items()]
_AFTER_OPENCC = [(re.compile(old), new) for old, new in _DATA["after_opencc"].items()]
_MAY_HAVE_VARIANT = re.compile(f"[{_DATA['variant_characters']}]")


def simplify(text: str) -> str:
    """The text in Simplified characters.

    OpenCC's phrases can damage Simplified text (说明覆盖 becomes 说明复盖), so it only gets a text that has a
    Traditional character. Its table for Taiwan would turn 显著 into 显着 and 什么 into 什幺, so this uses the
    general table, and then converts the few regional spellings that reviews use.
    """
    convert, traditional_character = _opencc()
    if traditional_character.search(text):
        text = convert(text)
        for variant, standard in _AFTER_OPENCC:
            text = variant.sub(standard, text)
    if _MAY_HAVE_VARIANT.search(text):
        for variant, standard in _VARIANTS:
            text = variant.sub(standard, text)
    return text


@cache
def _opencc() -> tuple[Callable[[str], str], re.Pattern[str]]:
    """OpenCC's conversion, and a pattern for the characters that it changes even when they stand alone."""
    from opencc import OpenCC

    convert = OpenCC("t2s").convert
    characters = list(map(chr, range(0x3400, 0xA000)))
    simplified = convert(" ".join(characters)).split(" ")
    traditional = "".join(old for old, new in zip(characters, simplified, strict=True) if old != new)
    return convert, re.compile(f"[{traditional}]")

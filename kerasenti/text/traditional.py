"""Traditional characters to Simplified ones, leaving Simplified text as it is."""

import re
from collections.abc import Callable
from functools import cache

from kerasenti import recipes

_DATA = recipes.load("cleaning")["traditional"]
_ZHU = f"(?<![{_DATA['zhu_after']}])著(?![{_DATA['zhu_before']}])"
_ZHE_IN_TRADITIONAL = re.compile(_ZHU)
_ZHE_IN_ANY_TEXT = re.compile(f"(?<=[{_DATA['zhe_after']}]){_ZHU}|{_ZHU}(?=[{_DATA['zhe_before']}])")


def simplify(text: str) -> str:
    """The text in Simplified characters.

    OpenCC's table for Taiwan would also turn the Simplified 显著 into 显着 and 什么 into 什幺. So this
    uses its general table, and then converts the few regional spellings that reviews use.
    """
    simplified = _opencc()(text)
    if "著" in simplified:
        zhe = _ZHE_IN_ANY_TEXT if simplified == text else _ZHE_IN_TRADITIONAL
        simplified = zhe.sub("着", simplified)
    for variant, standard in _DATA["variants"].items():
        simplified = simplified.replace(variant, standard)
    return simplified


@cache
def _opencc() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert

"""How a table's columns are aligned, in a terminal and on a page alike."""

import re
from collections.abc import Sequence

_NUMBERS = re.compile(r"([-−+<\d.,±%*()\[\] ]|to)*")


def is_numeric(table: Sequence[Sequence[str]]) -> list[bool]:
    """Which columns hold only numbers, and so are aligned to the right."""
    return [all(map(_NUMBERS.fullmatch, column[1:])) for column in zip(*table, strict=True)]

"""How a table's columns are aligned, in a terminal and on a page alike."""

import re
from collections.abc import Sequence

_FIGURE = re.compile(r"([-+<\d.,±% ]|to)*")


def is_numeric(table: Sequence[Sequence[str]]) -> list[bool]:
    """Which columns hold only figures, and so stand to the right."""
    return [all(map(_FIGURE.fullmatch, column[1:])) for column in zip(*table, strict=True)]

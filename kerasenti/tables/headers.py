"""Finding where a table starts, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

Record = tuple[int, list[str]]
"""A row's line number and its cells."""

SAMPLE_ROWS = 1000
"""How many rows are looked at to work out a file's form."""

_TOP_ROWS = 20


@dataclass(frozen=True)
class Hints:
    """What the caller knows about its tables, which tells a header from the rows below it.

    Attributes:
        is_name: Whether a cell is the name of a column that the caller is looking for.
        is_value: Whether a cell is a number or a category, and so neither a name nor prose.
    """

    is_name: Callable[[str], bool]
    is_value: Callable[[str], bool]

    def mostly_values(self, cells: Sequence[str]) -> bool:
        return mostly(self.is_value, cells)


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether over 70% of a column's first filled cells pass a test."""
    some = filled(cells)[:100]
    return sum(1 for cell in some if test(cell)) > 0.7 * len(some)


def filled(row: Sequence[str]) -> list[str]:
    """The cells that hold something."""
    return [cell.strip() for cell in row if cell.strip()]


def column(rows: Sequence[list[str]], index: int) -> list[str]:
    """One column of rows that may be short."""
    return [row[index] if index < len(row) else "" for row in rows]


def usual_width(rows: Sequence[list[str]]) -> int:
    """The commonest number of cells in a row that is not blank."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width > 1, -width), default=0)


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number added to each that is empty or already taken."""
    typed, last_number = set(names), Counter[str]()
    result: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        base = candidate = name or f"column{position}"
        while candidate in result or (candidate != name and candidate in typed):
            last_number[base] += 1
            candidate = f"{base}_{last_number[base] + 1}"
        result[candidate] = None
    return list(result)


def named_header(rows: Sequence[list[str]], hints: Hints) -> int | None:
    """The row near the top with the most column names that the caller knows."""
    several_columns = sum(len(filled(row)) > 1 for row in rows) > sum(len(filled(row)) == 1 for row in rows)
    best, best_score = None, (0, 0)
    for index, row in enumerate(rows[:_TOP_ROWS]):
        cells = filled(row)
        if (len(row) == 1 and several_columns) or (len(cells) == 1 and not _is_title(rows[:index], hints)):
            continue
        known = sum(map(hints.is_name, cells))
        # Between equals the fuller row wins, so that a title which reads "Reviews" is not the header.
        if (known, len(cells)) > best_score and known > sum(map(hints.is_value, cells)):
            best, best_score = index, (known, len(cells))
    return best


def _is_title(rows: Sequence[list[str]], hints: Hints) -> bool:
    """Whether the rows above a lone name are a title, and not texts followed by one that reads "评论"."""
    above = [cells for row in rows if (cells := filled(row)) and not cells[0].startswith("#")]
    return len(above) <= 1 and not any(map(hints.is_value, above[0] if above else []))


def find_start(rows: Sequence[list[str]], hints: Hints) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    if (index := named_header(rows, hints)) is not None:
        return index, True
    if usual_width(rows) == 1:
        return 0, False
    for index, row in enumerate(rows[:_TOP_ROWS]):
        if len(filled(row)) > 1:
            if _is_header(row, rows[index + 1 :], hints):
                return index, True
            # With no header, a half-empty row just above is more likely a row of data than a title.
            while index and len(rows[index - 1]) == len(row) and filled(rows[index - 1]):
                index -= 1
            return index, False
    return 0, False


def _is_header(row: list[str], below: Sequence[list[str]], hints: Hints) -> bool:
    """Whether a row of unfamiliar cells is unlike the rows below it."""
    columns = [(cell.strip(), filled(column(below, index))) for index, cell in enumerate(row)]
    if filled(row) == [str(index) for index in range(len(filled(row)))]:  # As pandas numbers its columns.
        return not all(hints.mostly_values(cells) for _, cells in columns)
    if any(hints.is_value(cell) or cell in cells or re.search("[，。！!]", cell) for cell, cells in columns):
        return False
    if any(cell and hints.mostly_values(cells) for cell, cells in columns):
        return True
    longest = max((median(map(len, cells)) for _, cells in columns if cells), default=0)
    in_english = "".join(row).isascii() and not all("".join(cells).isascii() for _, cells in columns)
    return in_english or max(map(len, row)) <= min(20, longest / 3)

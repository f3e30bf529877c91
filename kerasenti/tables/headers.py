"""Finding where a table starts, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from kerasenti.datasets import names
from kerasenti.datasets.label_words import is_value

Record = tuple[int, list[str]]
"""A row's line number and its cells."""

SAMPLE_ROWS = 1000
"""How many rows are looked at to work out a file's form."""

_TOP_ROWS = 20


def filled(row: Sequence[str]) -> list[str]:
    """The cells that hold something."""
    return [cell.strip() for cell in row if cell.strip()]


def mostly_values(cells: Sequence[str]) -> bool:
    """Whether a column holds numbers or polarities."""
    some = filled(cells)[:100]
    return sum(map(is_value, some)) > 0.7 * len(some)


def column(rows: Sequence[list[str]], index: int) -> list[str]:
    """One column of rows that may be short."""
    return [row[index] if index < len(row) else "" for row in rows]


def usual_width(rows: Sequence[list[str]]) -> int:
    """The commonest number of cells in a row that is not blank."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width > 1, -width), default=0)


def named_header(rows: Sequence[list[str]], wanted: Sequence[str]) -> int | None:
    """The row near the top with the most column names that are well known or that the user gave."""
    given = {names.key(name) for name in wanted if not name.isdecimal()}
    several = sum(len(filled(row)) > 1 for row in rows) > sum(len(filled(row)) == 1 for row in rows)
    best, most = None, 0
    for index, row in enumerate(rows[:_TOP_ROWS]):
        cells = filled(row)
        known = sum(bool(names.role(cell)) or names.key(cell) in given for cell in cells)
        if len(row) == 1 and several:
            continue
        if len(cells) == 1 and not _is_title(rows[:index]):
            continue
        # Between equals the fuller row wins, so that a title which reads "Reviews" is not the header.
        score = 100 * known + len(cells)
        if known > sum(is_value(cell) and names.key(cell) not in given for cell in cells) and score > most:
            best, most = index, score
    return best


def _is_title(rows: Sequence[list[str]]) -> bool:
    """Whether the rows above a lone name are a title, and not reviews followed by one that reads "评论"."""
    above = [cells for row in rows if (cells := filled(row)) and not cells[0].startswith("#")]
    return len(above) <= 1 and not any(map(is_value, above[0] if above else []))


def find_start(rows: Sequence[list[str]], wanted: Sequence[str]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    if (index := named_header(rows, wanted)) is not None:
        return index, True
    if usual_width(rows) == 1:
        return 0, False
    for index, row in enumerate(rows[:_TOP_ROWS]):
        if len(filled(row)) > 1:
            if _is_header(row, rows[index + 1 :]):
                return index, True
            # With no header, a half-empty row just above is more likely a review than a title.
            while index and len(rows[index - 1]) == len(row) and filled(rows[index - 1]):
                index -= 1
            return index, False
    return 0, False


def _is_header(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row of unfamiliar cells is unlike the rows below it."""
    if filled(row) == [str(index) for index in range(len(row))] or row == ["", "0", "1"]:
        return not all(mostly_values(column(below, index)) for index in range(len(row)))  # As pandas writes.
    columns = [(cell.strip(), filled(column(below, index))) for index, cell in enumerate(row)]
    if any(is_value(cell) or cell in cells or re.search("[，。！!]", cell) for cell, cells in columns):
        return False
    if any(cell and mostly_values(cells) for cell, cells in columns):
        return True
    longest = max((median(map(len, cells)) for _, cells in columns if cells), default=0)
    in_english = all(cell.isascii() for cell in row) and not all("".join(c).isascii() for _, c in columns)
    return in_english or max(map(len, row)) <= min(20, longest / 3)

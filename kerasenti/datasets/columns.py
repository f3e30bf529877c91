"""Choosing the text and label columns, or refusing to guess."""

import re
from collections.abc import Sequence

from kerasenti.datasets import names
from kerasenti.datasets.label_words import is_missing, is_polarity_word
from kerasenti.datasets.limits import MAX_CLASSES
from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import SAMPLE_ROWS, column, filled, mostly_values

# Ids, links, dates and times.
_NOT_PROSE = re.compile(r"[!-~]*[\d/@_][!-~]*|[\d\s:/.年月日时分秒T+-]+")


def listed(header: Sequence[str], indices: Sequence[int]) -> str:
    """Columns as a message names them."""
    return ", ".join(repr(header[index].strip() or f"column{index + 1}") for index in indices)


def given_column(header: list[str], wanted: str, option: str, name: str) -> int:
    """The column that the user named, or numbered from 1."""
    found = [index for index, cell in enumerate(header) if cell.strip() == wanted.strip()] or [
        index for index, cell in enumerate(header) if names.key(cell) == names.key(wanted)
    ]
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found)
        raise KerasentiError(f"{name} has several columns named {wanted!r}. Give {option} as {numbers}.")
    if found:
        return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(header):
        return int(wanted) - 1
    raise KerasentiError(
        f"{name} has no column {wanted!r}. Give {option} as one of "
        f"{listed(header, range(len(header)))}, or as a number from 1 to {len(header)}."
    )


def _only(header: list[str], found: list[int], what: str, name: str) -> int:
    if len(found) == 1:
        return found[0]
    if found:
        raise KerasentiError(
            f"{name}: the {what} could be in any of {listed(header, found)}. Choose one with --{what}-column."
        )
    raise KerasentiError(
        f"{name}: found no {what} column among {listed(header, range(len(header)))}. "
        f"Name one with --{what}-column, or add one headed {what!r}."
    )


def text_column(header: list[str], rows: Sequence[list[str]], name: str) -> int:
    """The column with a text's name or, failing that, with much the most prose."""
    if len(header) == 1 and names.role(header[0]) not in ("label", "rating"):
        return 0
    columns = [filled(column(rows, index)) for index in range(len(header))]
    named = [index for index, cell in enumerate(header) if names.role(cell) == "text"]
    # A count of comments may be headed "comments" too.
    if found := [index for index in named if columns[index] and not mostly_values(columns[index])]:
        return _only(header, found, "text", name)
    sizes = {
        index: sum(len(cell) for cell in set(cells) if not _NOT_PROSE.fullmatch(cell[:200]))
        for index, cells in enumerate(columns)
        if not mostly_values(cells) and names.role(header[index]) not in ("label", "rating")
    }
    found = [index for index, size in sizes.items() if 3 * size > max(sizes.values())]
    if any(not columns[index] for index in named):  # The texts are missing: no other column stands in.
        found = []
    either = [index for index in found if names.role(header[index]) == "either"]
    return _only(header, either or found or named, "text", name)


def label_column(header: list[str], rows: Sequence[list[str]], text: int, headed: bool, name: str) -> int:
    """The column with a label's name or, failing that, the one that can only be labels."""
    # A named column counts even if its first labels come late in the file.
    values = {
        index: _labels(column(rows if names.role(cell) else rows[:SAMPLE_ROWS], index))
        for index, cell in enumerate(header)
        if index != text
    }
    others = [index for index in values if values[index]]
    words = [index for index in others if all(map(is_polarity_word, set(values[index])))]
    if not headed:
        few = [
            index for index in others if len(set(values[index])) <= min(MAX_CLASSES, len(values[index]) - 1)
        ]
        return _only(header, few or words or [i for i in others if len(rows) <= 2], "label", name)
    named = [
        index
        for index in others
        if names.role(header[index]) in ("label", "rating")
        or (names.role(header[index]) == "either" and mostly_values(values[index]))
    ]
    # Numbers under an unfamiliar name could be counts of likes, so they are never taken unasked.
    found = (
        [index for index in named if names.key(header[index]) == "label"]
        or [index for index in named if mostly_values(values[index])]
        or sorted({*named, *words})
    )
    return _only(header, found, "label", name)


def _labels(cells: list[str]) -> list[str]:
    missing = set(filter(is_missing, set(cells)))
    return [cell for cell in cells if cell not in missing]


def check_apart(header: list[str], text: int, label: int, name: str) -> None:
    """Refuse one column as both the text and the label."""
    if text == label:
        raise KerasentiError(
            f"{name}: {listed(header, [text])} cannot be both the text and the label. "
            "Give --text-column and --label-column two different columns."
        )

"""Choosing the text and label columns, or refusing to guess."""

import re
from collections.abc import Collection, Sequence
from statistics import mean

from kerasenti.datasets.column_names import is_never_text, name_key, role
from kerasenti.datasets.label_words import is_missing, is_polarity_word, is_value, label_key, number_in
from kerasenti.datasets.schemes import MAX_CLASSES
from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import SAMPLE_ROWS, column, filled, mostly

# Ids and links; dates and times; JSON.
_NOT_PROSE = re.compile(
    r"""(?=.*[\d/@_])[!-~]+|[\d\s:/.年月日时分秒T+-]+|\[\]|\{\}|(\[?\{|\[)["'].*""", re.DOTALL
)
_SENTENCE_MARK = re.compile("[，。！？!?,]")
_SHORTEST_PROSE = 5
_MOST_LISTED = 12


def listed(header: Sequence[str], indices: Sequence[int]) -> str:
    """Columns as a message names them."""
    names = [repr(header[index].strip()[:60] or f"column{index + 1}") for index in indices[:_MOST_LISTED]]
    if len(indices) > _MOST_LISTED:
        names.append(f"and {len(indices) - _MOST_LISTED:,} more")
    return ", ".join(names)


def given_column(header: list[str], wanted: str, option: str, name: str) -> int:
    """The column that the user named, or numbered from 1."""
    found = [index for index, cell in enumerate(header) if cell.strip() == wanted.strip()] or [
        index for index, cell in enumerate(header) if name_key(cell) == name_key(wanted)
    ]
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found[:_MOST_LISTED])
        raise KerasentiError(f"{name} has several columns named {wanted!r}. Give {option} as {numbers}.")
    if found:
        return found[0]
    if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(header):
        return int(wanted) - 1
    raise KerasentiError(
        f"{name} has no column {wanted!r}. Give {option} as one of "
        f"{listed(header, range(len(header)))}, or as a number from 1 to {len(header)}."
    )


def only_column(header: list[str], found: list[int], what: str, name: str) -> int:
    """The one candidate for the "text" or "label" column. None, or several, is an error."""
    if len(found) == 1:
        return found[0]
    if found:
        raise KerasentiError(
            f"{name}: the {what} could be in any of {listed(header, found)}. Choose one with --{what}-column."
        )
    if what in (title.strip().casefold() for title in header):
        raise KerasentiError(
            f"{name}: the column {what!r} has no {what}s yet. Fill it in, or choose with --{what}-column."
        )
    raise KerasentiError(
        f"{name}: found no {what} column among {listed(header, range(len(header)))}. "
        f"Name one with --{what}-column, or add one with the header {what!r}."
    )


def text_candidates(header: list[str], rows: Sequence[list[str]]) -> list[int]:
    """The columns with a text's name or, failing that, with much the most prose."""
    columns = [filled(column(rows, index)) for index in range(len(header))]
    # A count of comments, or a list of them, may be headed "comments" too.
    named = [
        index
        for index, cell in enumerate(header)
        if role(cell) == "text" and not (len(header) > 1 and mostly(_is_count_or_list, columns[index]))
    ]
    if found := [index for index in named if columns[index] and not mostly(is_value, columns[index])]:
        return _least_nested(header, found)
    if len(header) == 1:
        holds_ids = not named and len(columns[0]) > 3 and mostly(_is_id_or_number, columns[0])
        return [] if holds_ids or role(header[0]) in ("label", "rating") else [0]
    if any(not columns[index] for index in named):  # The texts are missing: no other column stands in.
        return named
    sizes = {
        index: sum(map(len, prose))
        for index, cells in enumerate(columns)
        if (prose := _prose(header[index], cells))
    }
    most = max(sizes.values(), default=0)
    found = [index for index, size in sizes.items() if 3 * size > most]
    if found or named:
        return [index for index in found if role(header[index]) == "either"] or found or named
    return [index for index, cells in enumerate(columns) if _holds_one_word_reviews(header[index], cells)]


def _holds_one_word_reviews(name: str, cells: list[str]) -> bool:
    """Reviews such as 很好 and 失望 look like labels, but they vary more."""
    words = {cell for cell in cells if number_in(cell) is None and is_polarity_word(cell)}
    return role(name) in ("", "either") and len(words) > max(2, len(cells) / 2)


def _is_count_or_list(cell: str) -> bool:
    return cell.isdecimal() or cell == "[]" or cell.startswith(('[{"', '["'))


def _is_id_or_number(cell: str) -> bool:
    return bool(_NOT_PROSE.fullmatch(cell[:200]))


def _prose(name: str, cells: list[str]) -> list[str]:
    """The distinct cells of a column that could hold reviews. Of any other column, none."""
    if role(name) in ("label", "rating") or is_never_text(name) or mostly(is_value, cells):
        return []
    prose = [cell for cell in set(cells) if not _is_id_or_number(cell)]
    if not prose or role(name) or mean(map(len, prose)) >= _SHORTEST_PROSE:
        return prose
    # Short cells are names or categories, unless some read as opinions.
    return prose if any(_SENTENCE_MARK.search(cell) or is_polarity_word(cell[-2:]) for cell in prose) else []


def _least_nested(header: list[str], found: list[int]) -> list[int]:
    """A row's own `text` comes before that of something inside it, such as `reply.text`."""
    depth = min((header[index].count(".") for index in found), default=0)
    return [index for index in found if header[index].count(".") == depth]


def label_candidates(
    header: list[str], rows: Sequence[list[str]], text: int, headed: bool, explained: Collection[str]
) -> list[int]:
    """The columns with a label's name or, failing that, those that can only be labels.

    `explained` has the `label_key` of each label that the user gave a meaning.
    """
    labels = {}
    for index, cell in enumerate(header):
        # A named column counts even if its first labels come late in the file.
        if index != text and (cells := _present(column(rows if role(cell) else rows[:SAMPLE_ROWS], index))):
            labels[index] = cells

    def is_word(cell: str) -> bool:
        return is_polarity_word(cell) or (number_in(cell) is None and label_key(cell) in explained)

    words = [index for index, cells in labels.items() if all(map(is_word, set(cells)))]
    if headed:
        named = [
            index
            for index, cells in labels.items()
            if role(header[index]) in ("label", "rating")
            or (role(header[index]) == "either" and mostly(is_value, cells))
        ]
        # Numbers under an unfamiliar name could be counts of likes, so they are never taken unasked.
        found = _least_nested(
            header,
            [index for index in named if name_key(header[index]) == "label"]
            or [index for index in named if mostly(is_value, labels[index])]
            or sorted({*named, *words}),
        )
    else:
        few = [i for i, cells in labels.items() if len(set(cells)) <= min(MAX_CLASSES, len(cells) - 1)]
        values = [index for index in few if mostly(is_value, labels[index])]
        # In a file of five rows or fewer, stars may all differ. Row numbers do too, but in order.
        values = values or [
            i for i, cells in labels.items() if set(cells) <= set("12345") and cells != sorted(cells)
        ]
        found = values or words or few or (list(labels) if len(rows) <= 2 else [])
    # A column that is the same in every row, such as a product's mean rating, gives way to one that varies.
    return [index for index in found if len(set(labels[index])) > 1] or found


def _present(cells: list[str]) -> list[str]:
    missing = set(filter(is_missing, set(cells)))
    return [cell for cell in cells if cell not in missing]

"""Lines of text to rows: CSV with any common separator, TSV, or one text per line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from kerasenti.datasets.limits import too_long
from kerasenti.datasets.names import role
from kerasenti.tables.headers import (
    SAMPLE_ROWS,
    Record,
    column,
    filled,
    mostly_values,
    named_header,
    usual_width,
)

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\uffff"  # Not a character, so each row is one cell.


def delimited_records(
    lines: Iterator[str], name: str, wanted: Sequence[str], notes: list[str]
) -> Iterator[Record]:
    """The rows of a file whose separator, if it has one, is worked out from its first lines."""
    sample = list(islice(lines, SAMPLE_ROWS))
    declared_table = name.lower().endswith((".csv", ".tsv"))
    if sample and (hint := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', sample[0], re.IGNORECASE)):
        separator, sample[0] = hint[1], ""
    else:
        separator = _separator(sample, name, declared_table, wanted)
    if separator:
        return _split(sample, lines, separator, name, notes)
    return ((number, [line.rstrip("\r\n")]) for number, line in enumerate(chain(sample, lines), 1))


def _separator(sample: list[str], name: str, declared_table: bool, wanted: Sequence[str]) -> str:
    """The separator that gives a header or, failing that, even rows. Empty for plain lines."""
    headed, even = {}, {}
    for separator in _SEPARATORS + _NO_SEPARATOR:
        rows = [cells for _, cells in _split(sample, [], separator, name, []) if filled(cells)]
        expected = declared_table or separator == "\t"
        top = named_header(rows, wanted)
        if top is not None and (separator == _NO_SEPARATOR or _heads(rows, top, expected)):
            headed[separator] = len(rows[top])
        elif evenness := _evenness(rows, expected):
            even[separator] = evenness
    if headed:
        return max(headed, key=headed.__getitem__)
    return max(even, key=even.__getitem__, default=_NO_SEPARATOR if declared_table else "")


def _heads(rows: list[list[str]], top: int, expected: bool) -> bool:
    """Whether a row is a header, and not a review such as "Plot, score, and cast are good"."""
    header, below = rows[top], rows[top + 1 :]
    if len(header) == 1:
        return False
    if top == 0 and (expected or all(map(role, filled(header)))):
        return True
    fitting = sum(len(row) == len(header) or (expected and len(row) > 1) for row in below)
    return fitting >= 0.6 * len(below) and bool(below)


def _evenness(rows: list[list[str]], expected: bool) -> float:
    """How much rows with no known header look like a table, or 0.

    Reviews hold commas too, so unless a table is `expected` there must be a column of numbers or labels.
    """
    width = usual_width(rows)
    split = [row for row in rows if len(row) > 1]
    if width < 2 or len(split) <= 0.6 * len(rows):
        return 0
    if not expected and len(rows) < 4 and not any(cell.strip().isdigit() for cell in rows[-1]):
        return 0
    share = sum(len(row) == width for row in rows) / len(rows)
    columns = [column(split, index) for index in range(width)] if share >= 0.8 else []
    if any(map(mostly_values, [*columns, [row[0] for row in split], [row[-1] for row in split]])):
        return 1 + share
    return share if expected and share >= 0.8 else 0


def _split(
    sample: list[str], rest: Iterable[str], separator: str, name: str, notes: list[str]
) -> Iterator[Record]:
    """Rows by the rules of CSV, except that a stray quote mark does not swallow the rows after it."""
    gaps = [line.partition(separator)[2] for line in sample if separator in line]
    padded = separator != "\t" and bool(gaps) and all(gap.startswith(" ") for gap in gaps if gap.strip())
    lines = enumerate(chain(sample, rest), 1)
    put_back: list[tuple[int, str]] = []
    taken: list[tuple[int, str]] = []

    def record(first: str) -> Iterator[str]:
        yield first
        while following := put_back.pop() if put_back else next(lines, None):
            taken.append(following)
            yield following[1]

    stray = doubtful = 0
    while current := put_back.pop() if put_back else next(lines, None):
        number, line = current
        cells = line.rstrip("\r\n").split(separator)
        if '"' in line and any(cell.lstrip(" " if padded else "").startswith('"') for cell in cells):
            taken.clear()
            reader = csv.reader(record(line), delimiter=separator, skipinitialspace=padded, strict=True)
            try:
                quoted = next(reader)
            except csv.Error as error:
                if "field limit" in str(error) and not _like_rows(cells, taken[:3], separator, loosely=True):
                    raise too_long(f"{name}, line {number}") from None
                quoted = None
            if quoted and len(cells) > 1 and _like_rows(cells, taken, separator, loosely=separator == "\t"):
                if separator == "\t":
                    quoted = None
                else:
                    doubtful = doubtful or number
            if quoted is None:
                stray += 1
                put_back += reversed(taken)
            cells = quoted or cells
        elif padded:
            cells = [cell.lstrip(" ") for cell in cells]
        yield number, cells
    if stray:
        notes.append(f"Lines with a stray quote mark, read as typed: {stray:,}.")
    if doubtful:
        notes.append(f"Check line {doubtful}: a quoted text there runs over lines that look like rows.")


def _like_rows(cells: list[str], following: list[tuple[int, str]], separator: str, loosely: bool) -> bool:
    """Whether the lines that a quoted cell runs over could be rows of their own."""
    rows = [line.split(separator) for _, line in following if line.strip()]
    if not rows or any(len(row) != len(cells) for row in rows):
        return False
    return loosely or any(mostly_values(column([cells, *rows], index)) for index in range(len(cells)))

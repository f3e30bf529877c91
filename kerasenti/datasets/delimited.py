"""Lines of text to rows: CSV with any common separator, TSV, or one text per line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from kerasenti.datasets.headers import (
    SAMPLE_ROWS,
    Record,
    column,
    filled,
    mostly_values,
    named_header,
    usual_width,
)
from kerasenti.datasets.limits import too_long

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
        if (top := named_header(rows, wanted)) is not None:
            if len(rows[top]) > 1 or separator == _NO_SEPARATOR:
                headed[separator] = len(rows[top])
        elif (width := usual_width(rows)) > 1:
            share = sum(len(row) == width for row in rows) / len(rows)
            # Reviews hold commas too, so even rows alone do not make a table of a text file.
            values = any(mostly_values(column(rows, index)) for index in range(width))
            edges = [row[0] for row in rows if len(row) > 1], [row[-1] for row in rows if len(row) > 1]
            if (any(map(mostly_values, edges)) and len(edges[0]) > 0.6 * len(rows)) or (
                share >= 0.8 and (values or declared_table or separator == "\t")
            ):
                even[separator] = (values, share)
    if headed:
        return max(headed, key=headed.__getitem__)
    return max(even, key=even.__getitem__, default=_NO_SEPARATOR if declared_table else "")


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

"""Lines of text to rows: CSV with any common separator, fastText's lines, or one text per line."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from kerasenti.tables.headers import SAMPLE_ROWS, Hints, Record, column, filled, named_header, usual_width
from kerasenti.tables.limits import too_long

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\uffff"  # Not a character, so each row is one cell, which may be quoted.
_FASTTEXT_LABEL = re.compile(r"(?:^|(?<=\s))__label__([^\s,]+)(?: ?,)?")


def delimited_records(
    lines: Iterator[str], name: str, hints: Hints, notes: list[str]
) -> tuple[Iterator[Record], str]:
    """A file's rows, and the separator that its first lines show. That is empty if there is none."""
    sample = list(islice(lines, SAMPLE_ROWS))
    if _is_fasttext(sample):
        return _fasttext_records(chain(sample, lines)), ""
    if sample and (stated := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', sample[0], re.IGNORECASE)):
        separator, sample[0] = stated[1], ""
    else:
        separator = _separator(sample, name, hints)
    if separator:
        return _split(sample, lines, separator, name, hints, notes), separator
    return ((number, [line.rstrip("\r\n")]) for number, line in enumerate(chain(sample, lines), 1)), ""


def _is_fasttext(sample: list[str]) -> bool:
    marked = [bool(_FASTTEXT_LABEL.search(line)) for line in filled(sample)]
    return bool(marked) and marked[0] and sum(marked) > len(marked) / 2


def _fasttext_records(lines: Iterable[str]) -> Iterator[Record]:
    yield 0, ["label", "text"]
    for number, line in enumerate(lines, 1):
        yield number, [" ".join(_FASTTEXT_LABEL.findall(line)), _FASTTEXT_LABEL.sub("", line).strip()]


def _separator(sample: list[str], name: str, hints: Hints) -> str:
    """The separator that gives a header or, failing that, even rows. Empty for plain lines."""
    named_as_table = name.lower().endswith((".csv", ".tsv"))
    headed, even = {}, {}
    for separator in _SEPARATORS + _ONE_COLUMN:
        rows = [cells for _, cells in _split(sample, [], separator, name, hints, []) if filled(cells)]
        expected = named_as_table or separator == "\t"
        top = named_header(rows, hints)
        if top is not None and (separator == _ONE_COLUMN or _heads(rows, top, expected, hints)):
            headed[separator] = len(rows[top])
        elif evenness := _evenness(rows, expected, hints):
            even[separator] = evenness
    if headed:
        return max(headed, key=headed.__getitem__)
    return max(even, key=even.__getitem__, default=_ONE_COLUMN if named_as_table else "")


def _heads(rows: list[list[str]], top: int, expected: bool, hints: Hints) -> bool:
    """Whether a row is a header, and not a text such as "Plot, score, and cast are good"."""
    header, below = rows[top], rows[top + 1 :]
    if len(header) == 1:
        return False
    if top == 0 and (expected or all(map(hints.is_name, filled(header)))):
        return True
    fitting = sum(len(row) == len(header) or (expected and len(row) > 1) for row in below)
    return fitting >= 0.6 * len(below) and bool(below)


def _evenness(rows: list[list[str]], expected: bool, hints: Hints) -> float:
    """How much rows with no known header look like a table, or 0.

    Prose holds commas too, so unless a table is `expected` there must be a column of values.
    """
    width = usual_width(rows)
    split = [row for row in rows if len(row) > 1]
    if width < 2 or len(split) <= 0.6 * len(rows):
        return 0
    if not expected and len(rows) < 4 and not any(cell.strip().isdigit() for cell in rows[-1]):
        return 0
    share = sum(len(row) == width for row in rows) / len(rows)
    columns = (column(split, index) for index in range(width if share >= 0.8 else min(map(len, split))))
    if any(map(hints.mostly_values, chain(columns, [[row[-1] for row in split]]))):
        return 1 + share
    return share if expected and share >= 0.8 else 0


def _split(
    sample: list[str], rest: Iterable[str], separator: str, name: str, hints: Hints, notes: list[str]
) -> Iterator[Record]:
    """Rows as `csv` reads them, except that a stray quote mark does not swallow the rows after it."""
    gaps = [line.partition(separator)[2] for line in sample if separator in line]
    padded = separator != "\t" and bool(gaps) and all(gap.startswith(" ") for gap in gaps if gap.strip())
    lines = enumerate(chain(sample, rest), 1)
    put_back: list[tuple[int, str]] = []
    taken: list[tuple[int, str]] = []

    def next_line() -> tuple[int, str] | None:
        return put_back.pop() if put_back else next(lines, None)

    def record(first: str) -> Iterator[str]:
        yield first
        while following := next_line():
            taken.append(following)
            yield following[1]

    def like_rows(width: int, numbered: list[tuple[int, str]]) -> bool:
        """Whether the lines that a quoted cell runs over could each be a row."""
        rows = [line.split(separator) for _, line in numbered if line.strip()]
        if len(rows) < 2 or width < 2 or any(len(row) != width for row in rows):
            return False
        return any(all(hints.is_value(row[index].strip()) for row in rows) for index in range(width))

    stray = doubtful = 0
    while current := next_line():
        number, line = current
        cells = line.rstrip("\r\n").split(separator)
        if padded:
            cells = [cell.lstrip(" ") for cell in cells]
        if '"' in line and any(cell.startswith('"') for cell in cells):
            taken.clear()
            try:
                quoted = next(
                    csv.reader(record(line), delimiter=separator, skipinitialspace=padded, strict=True)
                )
            except csv.Error as error:
                rows_follow = bool(taken) and all(separator in text for _, text in taken[:3] if text.strip())
                if "field limit" in str(error) and not rows_follow:
                    raise too_long(f"{name}, line {number}") from None
                quoted = []
            if quoted and like_rows(len(quoted), [current, *taken]):
                if separator == "\t":  # Most TSV files are written with no quoting at all.
                    quoted = []
                else:
                    doubtful = doubtful or number
            if quoted:
                cells = quoted
            else:
                stray += 1
                put_back += reversed(taken)
        yield number, cells
    if stray:
        notes.append(f"Lines with a stray quote mark, read as typed: {stray:,}.")
    if doubtful:
        notes.append(f"Check line {doubtful}: a quoted text there runs over lines that look like rows.")

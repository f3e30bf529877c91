"""The one reader: any table or list of texts, as a header and a stream of rows."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining
from kerasenti.tables import headers
from kerasenti.tables.decoding import lines_of, read_head
from kerasenti.tables.delimited import delimited_records
from kerasenti.tables.headers import SAMPLE_ROWS, Hints, Record, column, filled
from kerasenti.tables.limits import MAX_COLUMNS, MAX_TEXT_LENGTH, too_long
from kerasenti.tables.objects import json_records, parquet_records
from kerasenti.tables.workbooks import XLS_MARK, XLSX_MARK, Formula, workbook_records

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_MAY_BE_MARKUP = (".xls", ".xlsx", ".html", ".htm", ".xml")  # Many sites export a web page as ".xls".
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".parquet", *_JSON_SUFFIXES)

ChooseText = Callable[[list[str], list[list[str]], bool], int]
"""Gives the text column's index from the header, the first rows, and whether the header is the file's own."""


@dataclass
class Table:
    """A file being read. Each row is as wide as the header. `notes` grows until the rows run out.

    A file with no header has `headed` false, and columns named "text", "column1" and so on.
    """

    name: str
    header: list[str]
    headed: bool
    text_index: int
    notes: list[str]
    rows: Iterator[list[str]]


@dataclass
class _Source:
    """A file's rows before its table is found. With `keyed`, the first is known to be the header."""

    records: Iterator[Record]
    keyed: bool = False
    separator: str = ""


@contextmanager
def open_source(source: str | Path) -> Iterator[tuple[IO[bytes], str]]:
    """The bytes of a file, or of standard input for "-", and a name for messages."""
    if str(source) == "-":
        yield sys.stdin.buffer, "standard input"
        return
    path = Path(source).expanduser()
    if path.is_dir():
        raise KerasentiError(f"{source} is a folder. Name one file in it.")
    with explaining("read", source):
        stream = path.open("rb")
    with stream:
        yield stream, str(source)


def read_table(
    stream: IO[bytes], name: str, hints: Hints, choose_text: ChooseText, encoding: str | None = None
) -> Table:
    """Find the table in an open file: its header, its margins and its column of texts."""
    notes: list[str] = []
    source = _open(stream, name, encoding, hints, notes)
    sample = []
    for record in islice(source.records, SAMPLE_ROWS):
        if len(record[1]) > MAX_COLUMNS:
            raise KerasentiError(f"{name} has over {MAX_COLUMNS:,} columns, which is the limit. Remove some.")
        sample.append(record)
    top = [cells for _, cells in sample]
    if not any(map(filled, top)):
        raise KerasentiError(f"{name} is empty. Give a file that holds texts.")

    start, headed = (0, True) if source.keyed else headers.find_start(top, hints)
    if skipped := [" ".join(cells)[:40] for row in top[:start] if (cells := filled(row))]:
        notes.append(f"Skipped above the table: {', '.join(map(repr, skipped))}.")
    first_row = start + 1 if headed else start
    body = top[first_row:]
    names = top[start] if headed else [""] * _width_without_header(body, hints)
    # Columns with neither a name nor values are margins, where they lie at either side.
    used = [index for index, cell in enumerate(names) if cell.strip() or filled(column(body, index))] or [0]
    span = slice(used[0], used[-1] + 1)
    header = names[span] if headed else headers.distinct_names(names[span])

    shown = [row[span] for row in body]
    if source.separator and not headed:  # The last column may be texts that the separator has cut up.
        last = span.stop - 1
        shown = [[*row[span.start : last], source.separator.join(filled(row[last:]))] for row in body]
    text = choose_text(header, shown, headed)
    if headed:
        notes.append(f"Text column: {header[text].strip() or f'column{text + 1}'!r}.")
    else:
        header[text] = "text"
        where = "each line is a text" if len(header) == 1 else f"the text is column {text + 1}"
        notes.append(f"No header: {where}.")
    if text != len(header) - 1 or _has_unnamed_column(body, span.stop, hints):
        source.separator = ""
    source.records = chain(sample[first_row:], source.records)
    return Table(name, header, headed, text, notes, _rows(source, header, span, text, name, notes))


def check_computed(cell: str, where: str) -> None:
    """Refuse a workbook's cell that is needed, but holds a formula with no stored value."""
    if isinstance(cell, Formula):
        raise KerasentiError(
            f"{where}: the formula {cell[:40]} has no stored value. Open the workbook in Excel and save it."
        )


def _open(stream: IO[bytes], name: str, encoding: str | None, hints: Hints, notes: list[str]) -> _Source:
    """The content decides the format."""
    head = read_head(stream)
    if head.startswith((XLSX_MARK, XLS_MARK, b"PAR1")):
        whole = stream if stream.seekable() else io.BytesIO(head + stream.read())
        whole.seek(0)
        if head.startswith(b"PAR1"):
            return _Source(parquet_records(whole, name, notes), keyed=True)
        return _Source(workbook_records(whole, head.startswith(XLSX_MARK), name, hints, notes))
    if head.startswith((b"\x1f\x8b", b"%PDF-", b"Rar!", b"7z\xbc\xaf")):
        raise KerasentiError(f"{name} is not a text file or a workbook. Unpack it, or save it as CSV.")
    lines = lines_of(head, stream, name, encoding, notes)
    opening = list(islice(lines, 5))
    lines = chain(opening, lines)
    if name.lower().endswith(_MAY_BE_MARKUP) and "".join(opening).lstrip().startswith("<"):
        raise KerasentiError(f"{name} is a web page or XML. Open it in Excel, and save it as xlsx or CSV.")
    if name.lower().endswith(_JSON_SUFFIXES) or re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', "".join(opening)):
        return _Source(json_records(lines, name, hints, notes), keyed=True)
    records, separator = delimited_records(lines, name, hints, notes)
    return _Source(records, separator=separator)


def _width_without_header(rows: list[list[str]], hints: Hints) -> int:
    """The usual width or, if unquoted separators in a last column of prose make rows uneven, the least."""
    usual = headers.usual_width(rows)
    widths = [len(row) for row in rows if len(filled(row)) > 1]
    if not widths or widths.count(usual) >= 0.9 * len(widths):
        return usual
    ends_in_values = hints.mostly_values([row[-1] for row in rows if row])
    return usual if ends_in_values else min(usual, *widths)


def _has_unnamed_column(rows: list[list[str]], width: int, hints: Hints) -> bool:
    """Whether cells past the last column are a column of their own, and not the rest of a text."""
    extras = [filled(row[width:]) for row in rows if filled(row)]
    in_every_row = len(extras) > 2 and len({len(extra) for extra in extras}) == 1 and bool(extras[0])
    last_cells = [extra[-1] for extra in extras if extra]
    return in_every_row or (len(last_cells) > len(extras) / 2 and hints.mostly_values(last_cells))


def _rows(
    source: _Source, header: list[str], span: slice, text: int, name: str, notes: list[str]
) -> Iterator[list[str]]:
    """Rows of the header's width. If `source` has a separator, cells past the text are joined to it."""
    width, text_name = len(header), header[text].strip()
    blanks = repeated_headers = short = rejoined = 0
    for number, cells in source.records:
        row = cells
        if span.start or len(cells) != width:
            row, past_the_end = cells[span], filled(cells[span.stop :])
            if filled(cells[: span.start]) or (past_the_end and not source.separator):
                raise KerasentiError(
                    f"{name}, line {number}: {len(cells)} cells, but the table has {width} columns. "
                    "Put quote marks around a text that holds the separator, or name every column."
                )
            if past_the_end:
                row[text] = source.separator.join(cells[span.stop - 1 :])
                rejoined += 1
            elif len(row) < width and filled(row):
                short += 1
            row += [""] * (width - len(row))
        content = row[text].strip()
        if not content and not source.keyed and not filled(row):
            blanks += 1
            continue
        if content == text_name and width > 1 and filled(row) == filled(header):
            repeated_headers += 1
            continue
        if len(content) > MAX_TEXT_LENGTH:
            raise too_long(f"{name}, line {number}")
        if content.startswith("="):
            check_computed(row[text], f"{name}, row {number}")
        if width == 1:  # In a plain list a gap is an empty text, which keeps the lines aligned.
            yield from ([""] for _ in range(blanks))
        blanks = 0
        yield row
    counts = {
        "Repeats of the header, skipped": repeated_headers,
        "Rows with too few cells, filled out with empty ones": short,
        "Rows whose text holds the separator without quote marks, kept whole": rejoined,
    }
    notes += [f"{what}: {count:,}." for what, count in counts.items() if count]

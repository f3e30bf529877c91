"""The one reader: any table or list of texts, as a header and a stream of rows."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from kerasenti.datasets import columns, names
from kerasenti.datasets.limits import MAX_TEXT_LENGTH, too_long
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining
from kerasenti.tables.decoding import lines_of, read_head
from kerasenti.tables.delimited import delimited_records
from kerasenti.tables.headers import SAMPLE_ROWS, Record, column, filled, find_start, usual_width
from kerasenti.tables.jsonlines import json_records
from kerasenti.tables.workbooks import workbook_records

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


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


@contextmanager
def open_table(
    source: str | Path, *, text_column: str | int | None = None, encoding: str | None = None
) -> Iterator[Table]:
    """Stream a CSV, TSV, xlsx, JSON Lines or one-text-per-line file, or "-", with its cells as typed."""
    with open_source(source) as (stream, name):
        yield read_table(stream, name, text_column, encoding)


def read_table(
    stream: IO[bytes],
    name: str,
    text_column: str | int | None = None,
    encoding: str | None = None,
    label_column: str | int | None = None,
) -> Table:
    """Find the table in an open file. `label_column` only helps to recognise the header."""
    notes: list[str] = []
    wanted = [str(given) for given in (text_column, label_column) if given is not None]
    records, keyed = _records(stream, name, encoding, wanted, notes)
    sample = list(islice(records, SAMPLE_ROWS))
    top = [cells for _, cells in sample]
    if not any(map(filled, top)):
        raise KerasentiError(f"{name} is empty. Give a file that holds reviews.")

    start, headed = (0, True) if keyed else find_start(top, wanted)
    if skipped := [" ".join(cells)[:40] for row in top[:start] if (cells := filled(row))]:
        notes.append(f"Skipped above the table: {', '.join(map(repr, skipped))}.")
    body = top[start + headed :]
    first = top[start] if headed else [""] * usual_width(body)
    # Columns with neither a name nor values are margins, where they lie at either side.
    used = [index for index, cell in enumerate(first) if cell.strip() or filled(column(body, index))] or [0]
    span = slice(used[0], used[-1] + 1)
    header = first[span] if headed else names.distinct(first[span])

    if text_column is not None and (headed or text_column != "text"):
        text = columns.given_column(header, str(text_column), "--text-column", name)
    else:
        text = columns.text_column(header, [row[span] for row in body], name)
    if headed:
        notes.append(f"Text column: {columns.listed(header, [text])}.")
    else:
        header[text] = "text"
        notes.append(
            "No header: each line is a text."
            if len(header) == 1
            else f"No header: the text is column {text + 1}."
        )
    rows = _rows(chain(sample[start + headed :], records), header, span, text, keyed, name, notes)
    return Table(name, header, headed, text, notes, rows)


def _records(
    stream: IO[bytes], name: str, encoding: str | None, wanted: Sequence[str], notes: list[str]
) -> tuple[Iterator[Record], bool]:
    """A file's rows, and whether they are JSON objects. The content decides the format."""
    head = read_head(stream)
    if head.startswith(b"PK\x03\x04"):
        whole = stream if stream.seekable() else io.BytesIO(head + stream.read())
        return workbook_records(whole, name, wanted, notes), False
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise KerasentiError(
            f"{name} is an old .xls workbook or has a password. Save it as plain xlsx or CSV."
        )
    if head.startswith((b"\x1f\x8b", b"PAR1", b"%PDF-", b"Rar!", b"7z\xbc\xaf")):
        raise KerasentiError(f"{name} is not a text file or a workbook. Unpack it, or save it as CSV.")
    lines = lines_of(head, stream, name, encoding, notes)
    opening = list(islice(lines, 5))
    lines = chain(opening, lines)
    if name.lower().endswith(JSON_SUFFIXES) or re.match(r'\s*\[?\s*\{\s*"[^"]*"\s*:', "".join(opening)):
        return json_records(lines, name, notes), True
    return delimited_records(lines, name, wanted, notes), False


def _rows(
    records: Iterator[Record],
    header: list[str],
    span: slice,
    text: int,
    keyed: bool,
    name: str,
    notes: list[str],
) -> Iterator[list[str]]:
    width, text_name = len(header), header[text].strip()
    blanks = headers = short = 0
    for number, cells in records:
        row = cells
        if span.start or len(cells) != width:
            if filled(cells[: span.start] + cells[span.stop :]):
                raise KerasentiError(
                    f"{name}, line {number}: {len(cells)} cells, but the table has {width} columns. "
                    "Put quote marks around a text that holds the separator, or name every column."
                )
            row = cells[span]
            short += len(row) < width and bool(filled(row))
            row += [""] * (width - len(row))
        content = row[text].strip()
        if not content and not keyed and not filled(row):
            blanks += 1
            continue
        if content == text_name and width > 1 and filled(row) == filled(header):
            headers += 1
            continue
        if len(content) > MAX_TEXT_LENGTH:
            raise too_long(f"{name}, line {number}")
        if blanks and width == 1:  # In a plain list a gap is an empty text, which keeps the lines aligned.
            yield from ([""] for _ in range(blanks))
        blanks = 0
        yield row
    if headers:
        notes.append(f"Repeats of the header, skipped: {headers:,}.")
    if short:
        notes.append(f"Rows with too few cells, filled out with empty ones: {short:,}.")

"""Excel workbooks, to and from rows."""

import datetime
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import Record, filled, named_header

_MAX_ROWS = 1_048_576
_MAX_CELL = 32_767
# A workbook spells the characters that XML cannot hold as _xHHHH_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def workbook_records(
    stream: IO[bytes], name: str, wanted: Sequence[str], notes: list[str]
) -> Iterator[Record]:
    """The rows of the one sheet that holds reviews."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        tops = {sheet.title: [row for _, row in islice(_rows(sheet), 50)] for sheet in book.worksheets}
        used = [title for title, rows in tops.items() if any(map(filled, rows))]
        tables = (
            [title for title in used if named_header(tops[title], wanted) is not None]
            or [title for title in used if any(len(filled(row)) > 1 for row in tops[title])]
            or used
        )
        if len(tables) > 1:
            raise KerasentiError(
                f"{name} has several sheets that could hold the reviews: {', '.join(tables)}. "
                "Put them in one sheet, or save each as a file of its own."
            )
        for title in tables:
            if others := [other for other in used if other != title]:
                notes.append(f"Read the sheet {title!r}, and not: {', '.join(others)}.")
            width = max(map(len, tops[title]))
            for number, row in _rows(book[title]):
                yield number, row + [""] * (width - len(row))
    except KerasentiError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise KerasentiError(
            f"{name} is not a sound xlsx workbook ({error}). Save it again from Excel, as xlsx or CSV."
        ) from error


def _rows(sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # Exporters often state a wrong size, which would cut the sheet short.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_shown(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield number, row


def _shown(cell: Any) -> str:
    """A cell's value as Excel shows it, but with every digit."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return re.sub("_x(00[0-9A-Fa-f]{2}|FFF[EF])_", lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and value % 1 == 0:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return str(value)


def write_workbook(path: Path, rows: Iterable[Sequence[str | float | None]]) -> None:
    """Write rows as they come. A string is stored as text, so it never runs as a formula."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_text(value: str, number: int) -> Any:
        value = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(value) > _MAX_CELL:
            raise KerasentiError(f"Row {number}: an xlsx cell holds {_MAX_CELL:,} characters. Write to .csv.")
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
        return cell

    try:
        for number, row in enumerate(rows, 1):
            if number > _MAX_ROWS:
                raise KerasentiError(f"An xlsx sheet holds {_MAX_ROWS:,} rows. Write to .csv.")
            sheet.append([as_text(value, number) if isinstance(value, str) else value for value in row])
    finally:
        book.save(path)  # Also on failure: only saving removes openpyxl's own scratch file.

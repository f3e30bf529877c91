"""Excel workbooks, to and from rows.

openpyxl reads xlsx, since it streams and shows formulas and number formats. python-calamine reads xls.
"""

import datetime
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import Hints, Record, filled, named_header

XLSX_MARK = b"PK\x03\x04"
XLS_MARK = b"\xd0\xcf\x11\xe0"

_MAX_ROWS = 1_048_576
_MAX_CELL = 32_767
_TOP_ROWS = 50
# A workbook spells the characters that XML cannot hold as _xHHHH_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CELL_OR_FUNCTION = re.compile(r"=[ (+-]*([A-Za-z.]+\(|(\S+!)?\$?[A-Z]{1,3}\$?\d+\b)|=\".*\"&")


class Formula(str):
    """The text of a formula whose value the workbook does not hold, since Excel never opened it."""


def workbook_records(
    stream: IO[bytes], is_xlsx: bool, name: str, hints: Hints, notes: list[str]
) -> Iterator[Record]:
    """The rows of the one visible sheet that holds a table."""
    try:
        sheets = _xlsx_sheets(stream) if is_xlsx else _xls_sheets(stream)
        tops = {title: list(islice(rows, _TOP_ROWS)) for title, rows in sheets.items()}
        used = [title for title, rows in tops.items() if any(map(filled, rows))]
        tables = (
            [title for title in used if named_header(tops[title], hints) is not None]
            or [title for title in used if any(len(filled(row)) > 1 for row in tops[title])]
            or used
        )
        if len(tables) > 1:
            raise KerasentiError(
                f"{name} has several sheets that could hold the table: {', '.join(tables)}. "
                "Put them in one sheet, hide the others, or save each as a file of its own."
            )
        for title in tables:
            if others := [other for other in used if other != title]:
                notes.append(f"Read the sheet {title!r}, and not: {', '.join(others)}.")
            width = max(map(len, tops[title]))
            for number, row in enumerate(chain(tops[title], sheets[title]), 1):
                yield number, row + [""] * (width - len(row))
    except KerasentiError:
        raise
    except Exception as error:  # The libraries let through whatever their zip and XML readers raise.
        raise KerasentiError(
            f"{name} is not a valid workbook, or has a password ({error}). "
            "Save it again from Excel, as plain xlsx or CSV."
        ) from error


def _xls_sheets(stream: IO[bytes]) -> dict[str, Iterator[list[str]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(stream)
    titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    return {
        title: (_trimmed(list(map(_shown, row))) for row in sheet.to_python(skip_empty_area=False))
        for title, sheet in sheets.items()
    }


def _xlsx_sheets(stream: IO[bytes]) -> dict[str, Iterator[list[str]]]:
    import openpyxl

    @cache
    def book(stored_values: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            return openpyxl.load_workbook(stream, read_only=True, data_only=stored_values)

    def cells(title: str, stored_values: bool, first_row: int) -> Iterator[Any]:
        sheet = book(stored_values)[title]
        sheet.reset_dimensions()  # Exporters often state a wrong size, which would cut the sheet short.
        return sheet.iter_rows(min_row=first_row)

    visible = [sheet.title for sheet in book(False).worksheets if sheet.sheet_state == "visible"]
    return {title: _xlsx_rows(partial(cells, title)) for title in visible}


def _xlsx_rows(cells: Callable[[bool, int], Iterator[Any]]) -> Iterator[list[str]]:
    """openpyxl gives formulas or their stored values, so from the first formula on both are read."""
    stored_rows = None
    for number, row in enumerate(cells(False, 1), 1):
        if stored_rows is None and any(cell.data_type == "f" for cell in row):
            stored_rows = cells(True, number)
        stored = row if stored_rows is None else next(stored_rows)
        yield _trimmed(list(map(_xlsx_cell, row, stored, strict=False)))


def _xlsx_cell(typed: Any, stored: Any) -> str:
    if typed.data_type == "f" and stored.value is None and stored.data_type != "str":
        formula = str(getattr(typed.value, "text", typed.value))
        # pandas also stores a text as a formula, if it starts with "=".
        return Formula(formula) if _CELL_OR_FUNCTION.match(formula) else formula
    if isinstance(stored.value, str):
        return re.sub("_x(00[0-9A-Fa-f]{2}|FFF[EF])_", lambda match: chr(int(match[1], 16)), stored.value)
    if type(stored.value) is int and set(stored.number_format) == {"0"}:
        return str(stored.value).zfill(len(stored.number_format))
    return _shown(stored.value)


def _shown(value: object) -> str:
    """A cell's value as Excel shows it, but with every digit."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _trimmed(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row


def write_workbook(path: Path, rows: Iterable[Sequence[str | float | None]]) -> None:
    """Write rows as they come. A string is stored as text, so it never runs as a formula."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_text(value: str, number: int) -> Any:
        value = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(value) > _MAX_CELL:
            raise KerasentiError(
                f"Row {number}: an xlsx cell holds at most {_MAX_CELL:,} characters. Write to .csv."
            )
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
        return cell

    try:
        for number, row in enumerate(rows, 1):
            if number > _MAX_ROWS:
                raise KerasentiError(f"An xlsx sheet holds at most {_MAX_ROWS:,} rows. Write to .csv.")
            sheet.append([as_text(value, number) if isinstance(value, str) else value for value in row])
    finally:
        book.save(path)  # Also on failure: only saving removes openpyxl's own scratch file.

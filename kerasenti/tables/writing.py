"""Writing a table row by row, so that a spreadsheet opens it intact and runs none of it."""

import csv
import io
import json
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, replacing
from kerasenti.tables.headers import distinct_names
from kerasenti.tables.workbooks import write_workbook

Row = Sequence[str | float | None]

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
_FORMULA = re.compile(r"[\t\r]|[\s\ufeff]*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r" *[+-](\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?%? *")


def write_table(
    out: Path | None,
    header: list[str],
    rows: Iterable[Row],
    *,
    source: str | Path | None = None,
    for_excel: bool = True,
) -> int:
    """Write to a .csv, .tsv, .xlsx or .jsonl file, whole or not at all, and return the number of rows.

    With `out` None, CSV goes to standard output in UTF-8. `source` is the input, which is never overwritten.
    Without `for_excel`, a CSV or TSV file has no byte-order mark.
    """
    count = 0

    def table() -> Iterator[Row]:
        nonlocal count
        yield header
        for row in rows:
            count += 1
            yield [None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row]

    if out is None:
        _print(_delimited(table(), ",", "\n"))
        return count
    out = Path(out).expanduser()
    _check_target(out, source)
    suffix = out.suffix.lower()
    with explaining("write", out), replacing(out) as scratch:
        if suffix == ".xlsx":
            write_workbook(scratch, table())
        elif suffix == ".jsonl":
            with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines(_json_lines(table()))
        else:  # Without the byte-order mark, Excel reads the file in the system's code page.
            with scratch.open(
                "w", encoding="utf-8-sig" if for_excel else "utf-8", errors="replace", newline=""
            ) as file:
                file.writelines(_delimited(table(), "," if suffix == ".csv" else "\t", "\r\n"))
    return count


def _check_target(out: Path, source: str | Path | None) -> None:
    if out.suffix.lower() not in _SUFFIXES or out.is_dir():
        raise KerasentiError(
            f"Cannot write a table to {out}. Give --out a file ending in {', '.join(_SUFFIXES)}."
        )
    same = False
    with suppress(OSError):  # One of the two is not a file.
        if source is not None:
            read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).expanduser().stat()
            same = os.path.samestat(read, out.stat())
    if same:
        raise KerasentiError(f"{out} is the input, which is never overwritten. Give --out another name.")


def _defused(cell: str | float | None) -> str | float | None:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _delimited(table: Iterator[Row], separator: str, ending: str) -> Iterator[str]:
    line = io.StringIO(newline="")
    writer = csv.writer(line, delimiter=separator)  # With its own CR LF ending, it quotes both characters.
    for row in table:
        line.seek(0)
        line.truncate()
        writer.writerow(map(_defused, row))
        yield line.getvalue().removesuffix("\r\n") + ending


def _json_lines(table: Iterator[Row]) -> Iterator[str]:
    keys = distinct_names([str(name) for name in next(table)])
    for row in table:
        yield json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False, default=float) + "\n"


def _print(lines: Iterator[str]) -> None:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.writelines(line.encode("utf-8", "replace") for line in lines)
    else:  # A notebook's output takes text only.
        sys.stdout.writelines(lines)
    sys.stdout.flush()

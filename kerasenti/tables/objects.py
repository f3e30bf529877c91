"""JSON and Parquet to rows. A nested object's keys become columns such as `data.text`."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice, zip_longest
from typing import IO, Any

from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import SAMPLE_ROWS, Hints, Record

_Numbered = Iterator[tuple[int, dict[str, Any]]]

_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)  # A Decimal keeps 1.50 as typed.
_DEEPEST_COLUMN = 4


def json_records(lines: Iterator[str], name: str, hints: Hints, notes: list[str]) -> Iterator[Record]:
    """A header, then a row for each object of JSON Lines or of one JSON document."""
    try:
        yield from _records(_json_objects(lines, name, hints), notes)
    except RecursionError:
        raise KerasentiError(f"{name} is nested too deeply. Write one flat object per line.") from None


def parquet_records(stream: IO[bytes], name: str, notes: list[str]) -> Iterator[Record]:
    """A header, then the rows. Categories that Hugging Face stored as numbers get their names back."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise KerasentiError(f"{name} is a Parquet file. To read it, run: pip install pyarrow") from None

    def objects() -> Iterator[dict[str, Any]]:
        file = pyarrow.parquet.ParquetFile(stream)
        about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        categories = {
            key: dict(enumerate(feature["names"]))
            for key, feature in about.get("info", {}).get("features", {}).items()
            if "names" in feature
        }
        for batch in file.iter_batches(SAMPLE_ROWS):
            for item in batch.to_pylist():
                yield item | {key: categories[key].get(item[key]) for key in categories.keys() & item.keys()}

    try:
        yield from _records(enumerate(objects(), 1), notes)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise KerasentiError(f"{name} is not a valid Parquet file ({error}). Export it again.") from error


def _records(objects: _Numbered, notes: list[str]) -> Iterator[Record]:
    flat = ((number, _flattened(item)) for number, item in objects)
    sample = list(islice(flat, SAMPLE_ROWS))
    keys = dict.fromkeys(key for _, item in sample for key in item)
    yield 0, [_cell(key) for key in keys]
    late: set[str] = set()
    for number, item in chain(sample, flat):
        late.update(item.keys() - keys.keys())
        yield number, [_cell(item.get(key)) for key in keys]
    if late:
        some = ", ".join(sorted(late)[:20])
        notes.append(f"Keys left out, as the first {SAMPLE_ROWS:,} rows lack them: {some}.")


def _json_objects(lines: Iterator[str], name: str, hints: Hints) -> _Numbered:
    values = _json_values(lines, name)
    first = list(islice(values, 2))
    for number, value in chain(first, values):
        for item in _rows_in(value, hints, whole_file=len(first) == 1):
            if not isinstance(item, dict | str):
                raise KerasentiError(f'{name}, line {number}: expected an object such as {{"text": "..."}}.')
            yield number, item if isinstance(item, dict) else {"text": item}


def _json_values(lines: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    """The value on each line or, if the first line is not one, the whole file's."""
    first = True
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith(("//", "#", "```")):
            continue
        try:
            try:
                value = _DECODER.decode(line.strip().removesuffix(","))
            except ValueError:
                if not first:
                    raise
                value = _DECODER.decode(line + "".join(lines))
        except ValueError as error:
            number += getattr(error, "lineno", 1) - 1
            raise KerasentiError(
                f"{name}, line {number}: not valid JSON ({getattr(error, 'msg', error)}). "
                "Write one object per line, or one array of objects."
            ) from None
        first = False
        yield number, value


def _rows_in(value: Any, hints: Hints, whole_file: bool) -> list[Any]:
    """The rows that a JSON value holds. Usually it is one row itself, or an array of them."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    flat = _flattened(value)
    arrays = [item for item in flat.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    if not arrays:
        return (whole_file and _data_frame_rows(value)) or [value]

    def known_names(row: dict[str, Any]) -> int:
        cells = _flattened(row).items()
        return sum(hints.is_name(key) for key, cell in cells if not isinstance(cell, list))

    # A web API wraps its rows in an object. But a row may hold an array too, such as its replies.
    best = max(arrays, key=lambda array: (known_names(array[0]), len(array)))
    gain = known_names(best[0]) - known_names(value)
    return best if gain > 0 or (whole_file and gain == 0 and len(best) > 1) else [value]


def _data_frame_rows(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table that is stored by column or by index, as pandas does. Otherwise none."""
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        keys = list(map(str, value["columns"]))
        return [dict(zip(keys, row, strict=False)) for row in value["data"] if isinstance(row, list)]
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if all(key.isdecimal() for key in value) or not all(key.isdecimal() for key in parts[0]):
            return parts
        parts = [list(part.values()) for part in parts]
    if all(isinstance(part, list) and part and not isinstance(part[0], dict) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*parts)]
    return []


def _flattened(item: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in item.items():
        if isinstance(value, dict) and value and depth < _DEEPEST_COLUMN:
            flat |= _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = value
    return flat


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False, default=_plain)
    elif isinstance(value, bytes):
        value = value.decode(errors="replace")
    # An emoji that a crawler cut in half is a lone surrogate, which could not be written out again.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _plain(value: object) -> float | str:
    return float(value) if isinstance(value, Decimal) else str(value)

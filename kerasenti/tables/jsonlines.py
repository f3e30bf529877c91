"""JSON Lines, or one JSON array, to rows."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import SAMPLE_ROWS, Record

_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)  # A Decimal keeps 1.50 as typed.


def json_records(lines: Iterator[str], name: str, notes: list[str]) -> Iterator[Record]:
    """A header made of the first objects' keys, then a row for each object."""
    objects = _objects(lines, name)
    sample = list(islice(objects, SAMPLE_ROWS))
    keys = dict.fromkeys(key for _, item in sample for key in item)
    yield 0, [_cell(key) for key in keys]
    late: set[str] = set()
    for number, item in chain(sample, objects):
        late.update(item.keys() - keys.keys())
        yield number, [_cell(item.get(key)) for key in keys]
    if late:
        notes.append(
            f"Keys left out, as the first {SAMPLE_ROWS:,} rows lack them: {', '.join(sorted(late))}."
        )


def _objects(lines: Iterator[str], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith(("//", "#", "```")):
            continue
        array = line.lstrip().startswith("[")
        try:
            value = _DECODER.decode(line + "".join(lines) if array else line.strip().removesuffix(","))
        except (ValueError, RecursionError) as error:
            number += getattr(error, "lineno", 1) - 1
            raise KerasentiError(
                f"{name}, line {number}: not valid JSON ({getattr(error, 'msg', error)}). "
                "Write one object per line, or one array of objects."
            ) from None
        for item in value if array else [value]:
            if not isinstance(item, dict | str):
                raise KerasentiError(f'{name}, line {number}: expected an object such as {{"text": "..."}}.')
            yield number, item if isinstance(item, dict) else {"text": item}


def _cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str | Decimal):
        value = json.dumps(value, ensure_ascii=False, default=float)
    # An emoji that a crawler cut in half is a lone surrogate, which could not be written out again.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

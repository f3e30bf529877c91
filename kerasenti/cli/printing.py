"""Results on standard output, and notices on standard error."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from kerasenti.plotting.alignment import is_numeric

if TYPE_CHECKING:
    from kerasenti.datasets import Corpus

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns, with numbers to the right. Control characters in users' text are blanked."""
    cells = [[_CONTROL.sub(" ", str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = is_numeric(cells)
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        print(
            "  ".join(
                g + c if right else c + g for c, g, right in zip(row, gaps, numeric, strict=True)
            ).rstrip()
        )


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def announce(corpus: "Corpus") -> None:
    """Say how a corpus was read."""
    from kerasenti.support.progress import say

    for line in corpus.account():
        say(line)

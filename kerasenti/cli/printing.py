"""Results on standard output, and notices on standard error."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kerasenti.plotting.alignment import is_numeric
from kerasenti.support.progress import say
from kerasenti.support.terminal import printable

if TYPE_CHECKING:
    from kerasenti.datasets import Corpus


def print_text(text: object) -> None:
    """A line that may hold users' text."""
    print(printable(text))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns, with numbers to the right. Control characters in users' text are spelt out."""
    from rich.cells import cell_len

    cells = [[printable(cell).replace("\n", " ").replace("\t", " ") for cell in row] for row in rows]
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
    print_text(json.dumps(value, ensure_ascii=False, indent=2))


def announce(corpus: "Corpus") -> None:
    """Say how a corpus was read."""
    for line in corpus.account():
        say(line)

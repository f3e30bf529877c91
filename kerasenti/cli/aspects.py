"""`aspects`."""

from pathlib import Path
from typing import Annotated

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_table
from kerasenti.support.paths import FIGURES


def aspects(
    checkpoint: options.Checkpoint,
    corpus: options.Corpus,
    dimensions: Annotated[str, typer.Option(help="phones, cars, or a TOML file of seed words.")] = "phones",
    by: Annotated[str | None, typer.Option(help="The column to compare by, such as brand.")] = None,
    out: Annotated[Path, typer.Option(help="The folder of results.")] = FIGURES / "aspects",
    growth: Annotated[bool, typer.Option(help="Learn more opinion words from the corpus.")] = True,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Score reviews on product dimensions, such as screen and battery. They need no labels."""
    from kerasenti.aspects.command import analyse_aspects
    from kerasenti.aspects.page import FEW_NOTE, score_table
    from kerasenti.support.progress import say

    analysis = analyse_aspects(
        checkpoint,
        corpus,
        dimensions,
        by and options.as_typed(by),
        out,
        growth=growth,
        text_column=text_column,
        encoding=encoding,
    )
    print_table(score_table(analysis))
    if any(cell.few for cell in analysis.scores):
        print(FEW_NOTE)
    for note in [*analysis.notes, f"Wrote {out / 'report.html'}"]:
        say(note)

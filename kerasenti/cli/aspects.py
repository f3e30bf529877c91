"""`aspects`."""

from pathlib import Path
from typing import Annotated

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_table, print_text
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed
from kerasenti.support.paths import FIGURES
from kerasenti.support.progress import say

_WORDS_SHOWN = 10


def aspects(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="[CHECKPOINT] CORPUS",
            help="The reviews: a file, a folder or a catalogue name. Before them may come a folder "
            "written by kerasenti train. Without one, the shipped model, general, is used.",
        ),
    ],
    dimensions: Annotated[
        str,
        typer.Option(help="auto, general, restaurants, hotels, phones, cars, or a TOML file of seed words."),
    ] = "auto",
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="The column to compare by, such as brand. May be repeated."),
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of dates, for a trend.")
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(
            metavar="day|week|month", help="The trend's period. Default: chosen from the range of dates."
        ),
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="ymd|dmy|mdy", help="How to read dates such as 03/04/2024.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder of results.")] = FIGURES / "aspects",
    language: options.Language = None,
    labels: options.Labels = None,
    growth: Annotated[bool, typer.Option(help="Learn more opinion words from the corpus.")] = True,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Report what reviews praise and complain about, such as price or delivery. They need no labels."""
    from kerasenti.aspects import wording
    from kerasenti.aspects.command import analyse_aspects

    analysis = analyse_aspects(
        *_checkpoint_and_corpus(arguments),
        dimensions,
        [as_typed(name) for name in by or []],
        out,
        date=date and as_typed(date),
        every=every,
        date_order=date_order,
        labels=labels,
        language=language or "en",
        growth=growth,
        text_column=text_column,
        encoding=encoding,
    )
    overview = analysis.overview
    for table in wording.share_table(overview), wording.complaint_table(analysis, overview):
        print_table(wording.as_text(table))
        print()
    print_table(wording.score_table(analysis))
    if note := wording.few_note(analysis):
        print_text(note)
    print_text(f"\n{wording.coverage(overview)}")
    if overview.unmatched:
        words = ", ".join(f"{each.subject} ({each.reviews:,})" for each in overview.unmatched[:_WORDS_SHOWN])
        print_text(f"Words to add, from complaints that match no dimension: {words}")
    for note in [*analysis.notes, *wording.counting_notes(analysis)]:
        say(note)
    say(f"Wrote {out / 'report.html'} and {out / 'report.xlsx'}")


def _checkpoint_and_corpus(arguments: list[str]) -> tuple[str, str]:
    if len(arguments) > 2:
        raise KerasentiError(
            f"aspects takes a checkpoint and one corpus; received {len(arguments)} arguments. "
            "To analyse several files together, put them in a folder."
        )
    if len(arguments) == 2:
        return arguments[0], arguments[1]
    if arguments[0] == "general" or (Path(arguments[0]).expanduser() / "checkpoint.json").is_file():
        raise KerasentiError(f"{arguments[0]} is a checkpoint. Give the reviews after it.")
    return "general", arguments[0]

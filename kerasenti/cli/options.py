"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed

Corpus = Annotated[str, typer.Argument(help="A catalogue name, a file, a folder, or - for standard input.")]
Checkpoint = Annotated[Path, typer.Argument(help="A folder written by kerasenti train.")]
TextColumn = Annotated[
    str | None,
    typer.Option(help="The column of texts, by name or by number from 1.", parser=as_typed, metavar="NAME"),
]
LabelColumn = Annotated[
    str | None, typer.Option(help="The column of labels.", parser=as_typed, metavar="NAME")
]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030. Found if not given.")]
Stars = Annotated[int, typer.Option(help="Classes made from 1-5 stars: 2, 3 or 5.")]
Labels = Annotated[
    str | None,
    typer.Option(
        help="What your labels mean, such as 喜欢=positive,讨厌=negative.", parser=as_typed, metavar="MAP"
    ),
]
Language = Annotated[str | None, typer.Option(help="Of the figures, tables and pages: en or zh.")]
KeepRepeats = Annotated[bool, typer.Option("--keep-repeats", help="Keep repeated texts.")]
Jobs = Annotated[int | None, typer.Option(help="Folds run at once. Default: by cores and memory.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]


def assignments(pairs: list[str] | None) -> dict[str, Any]:
    """The settings as typed. Each setting's declaration says how its text is read."""
    for pair in pairs or []:
        if "=" not in pair:
            raise KerasentiError(f"--set takes KEY=VALUE, such as dropout=0.4; received {pair!r}.")
    typed = {
        key.strip().replace("-", "_"): text for key, _, text in (pair.partition("=") for pair in pairs or [])
    }
    return {name: as_typed(text.strip()) for name, text in typed.items()}

"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kerasenti.errors import KerasentiError

Corpus = Annotated[str, typer.Argument(help="A catalogue name, a file, a folder, or - for standard input.")]
Checkpoint = Annotated[Path, typer.Argument(help="A folder written by kerasenti train.")]
TextColumn = Annotated[str | None, typer.Option(help="The column of texts, by name or by number from 1.")]
LabelColumn = Annotated[str | None, typer.Option(help="The column of labels.")]
Encoding = Annotated[str | None, typer.Option(help="Such as gb18030. Found if not given.")]
Stars = Annotated[int, typer.Option(help="Classes made from 1-5 stars: 2, 3 or 5.")]
KeepRepeats = Annotated[bool, typer.Option("--keep-repeats", help="Keep repeated texts.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]


def assignments(pairs: list[str] | None) -> dict[str, Any]:
    from kerasenti.settings import parse_value

    for pair in pairs or []:
        if "=" not in pair:
            raise KerasentiError(f"--set takes KEY=VALUE, such as dropout=0.4; received {pair!r}.")
    split = (pair.split("=", 1) for pair in pairs or [])
    return {key.strip().replace("-", "_"): parse_value(value.strip()) for key, value in split}


def as_typed(argument: str) -> str:
    """An argument's text. Under an ASCII locale, Python passes UTF-8 bytes on as lone surrogates."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")

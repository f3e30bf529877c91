"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed

Corpus = Annotated[str, typer.Argument(help="A catalogue name, a file, a folder, or - for standard input.")]
Checkpoint = Annotated[Path, typer.Argument(help="A folder written by kerasenti train, or general.")]
OptionalCheckpoint = Annotated[
    Path | None,
    typer.Argument(help="A folder written by kerasenti train. Default: the shipped model, general."),
]
TextColumn = Annotated[
    str | None,
    typer.Option(help="The column of texts, by name or by number from 1.", parser=as_typed, metavar="NAME"),
]
LabelColumn = Annotated[
    str | None, typer.Option(help="The column of labels.", parser=as_typed, metavar="NAME")
]
Encoding = Annotated[
    str | None, typer.Option(help="The file's encoding, such as gb18030. Default: detected.")
]
Stars = Annotated[int, typer.Option(help="How many classes to make from 1-5 stars: 2, 3 or 5.")]
Labels = Annotated[
    str | None,
    typer.Option(
        help="What your labels mean, such as 喜欢=positive,讨厌=negative.", parser=as_typed, metavar="MAP"
    ),
]
Language = Annotated[str | None, typer.Option(help="The language of figures, tables and pages: en or zh.")]
KeepRepeats = Annotated[bool, typer.Option("--keep-repeats", help="Keep repeated texts.")]
Jobs = Annotated[int | None, typer.Option(help="How many runs to train at once. Default: one for each core.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]


class Command(TyperCommand):
    """Refuses an option that is given twice but takes one value. Click would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if given.count(option) > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise KerasentiError(f"{option.opts[0]} takes one value, but was given twice. Keep one.")
        return super().parse_args(ctx, args)


def assignments(pairs: list[str] | None) -> dict[str, Any]:
    """The settings as typed. Each setting's declaration says how its text is read."""
    settings = {}
    for pair in pairs or []:
        key, equals, text = as_typed(pair).partition("=")
        name = key.strip().replace("-", "_")
        if not equals:
            raise KerasentiError(f"--set takes KEY=VALUE, such as dropout=0.4; received {pair!r}.")
        if name in settings:
            raise KerasentiError(f"--set gives {name} twice. Keep one.")
        settings[name] = text.strip()
    return settings

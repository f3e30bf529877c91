"""`embed` and `pretrain`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_table, print_text
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed

Exclude = Annotated[
    list[str] | None, typer.Option(metavar="CORPUS", help="Leave out these reviews. May be repeated.")
]


def embed(
    sources: Annotated[
        list[str], typer.Argument(help="Corpora, files of text, or a Wikipedia .xml.bz2 dump.")
    ],
    out: Annotated[Path | None, typer.Option(help="The word2vec file: binary if it ends in .bin.")] = None,
    exclude: Exclude = None,
    method: Annotated[str | None, typer.Option(help="cbow (the default), skipgram or fasttext.")] = None,
    dim: Annotated[int | None, typer.Option(help="Dimensions of a vector. Default: 300.")] = None,
    min_count: Annotated[
        int | None, typer.Option(help="Leave out words that occur fewer times than this. Default: 2.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(help="Passes over the text. Default: 5, or up to 20 for a small text.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="Threads. Default: all cores. Only 1 gives repeatable vectors.")
    ] = None,
    neighbours: Annotated[
        list[str] | None,
        typer.Option(
            "--neighbours",
            "--neighbors",
            metavar="WORD",
            help="List a word's nearest neighbours. Without --out, the source is a vector file.",
        ),
    ] = None,
    changes: options.Assignments = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Train word vectors, or list a word's neighbours."""
    given = {"method": method, "dim": dim, "min_count": min_count, "epochs": epochs, "workers": workers}
    settings = _settings(changes, {name: value for name, value in given.items() if value is not None})
    if out is None and (settings or exclude or not neighbours or len(sources) > 1):
        raise KerasentiError("Give --out FILE to train vectors, or one vector file and --neighbours WORD.")
    from kerasenti.vectors import embed as api

    if out is not None:
        trained = api.embed(
            sources, out, exclude=exclude or [], text_column=text_column, encoding=encoding, **settings
        )
        print_text(f"Saved {len(trained):,} vectors of {trained.vector_size} dimensions to {out}")
    for word in map(as_typed, neighbours or []):
        nearest = api.neighbours(sources[0] if out is None else trained, word)
        print_table(
            [[f"Nearest to {word}", "Cosine"], *([other, f"{cosine:.3f}"] for other, cosine in nearest)]
        )


def pretrain(
    sources: Annotated[list[str], typer.Argument(help="Corpora or files of reviews. Labels are not needed.")],
    out: Annotated[Path, typer.Option(help="A new folder, for use as the setting bert.")],
    exclude: Exclude = None,
    changes: options.Assignments = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Train sentiment BERT: continue masked language modelling on reviews, guided by a lexicon."""
    from kerasenti.training.pretrain import pretrain as run

    history = run(
        sources,
        out,
        exclude=exclude or [],
        text_column=text_column,
        encoding=encoding,
        **_settings(changes, {}),
    )
    names = [name for name in history[0] if name != "epoch"]
    rows = [[record["epoch"], *(f"{record[name]:.3f}" for name in names)] for record in history]
    print_table([["epoch", *(name.replace("_", " ") for name in names)], *rows])
    print_text(f"Saved {out}")


def _settings(changes: list[str] | None, from_options: dict[str, Any]) -> dict[str, Any]:
    """The settings given by `--set`, and by options of their own."""
    settings = options.assignments(changes)
    for name in settings:
        option = f"--{name.replace('_', '-')}"
        if name in from_options:
            raise KerasentiError(f"Both {option} and --set {name} were given. Keep one.")
        if name == "sources":
            raise KerasentiError("sources is not a setting. List the sources after the command's name.")
        if name in ("out", "exclude", "text_column", "encoding"):
            raise KerasentiError(f"{name} is not a setting. Use {option}.")
    return settings | from_options

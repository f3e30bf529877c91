"""`embed` and `pretrain`."""

from pathlib import Path
from typing import Annotated

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_table
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed


def embed(
    sources: Annotated[
        list[str], typer.Argument(help="Corpora, files of text, or a Wikipedia .xml.bz2 dump.")
    ],
    out: Annotated[Path | None, typer.Option(help="The word2vec file: binary if it ends in .bin.")] = None,
    method: Annotated[str, typer.Option(help="cbow, skipgram or fasttext.")] = "cbow",
    dim: Annotated[int, typer.Option(min=1, max=4096, help="Width of the vectors.")] = 300,
    min_count: Annotated[int, typer.Option(min=1, help="Rarer words are left out.")] = 2,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Default: 5, and up to 20 for little text.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Default: every core. 1 is repeatable.")] = None,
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
    if out is None and not (neighbours and len(sources) == 1):
        raise KerasentiError("Give --out FILE to train vectors, or one vector file and --neighbours WORD.")
    from kerasenti.vectors import embed as api

    if out is not None:
        trained = api.embed(
            sources,
            out,
            method=method,
            dim=dim,
            min_count=min_count,
            epochs=epochs,
            workers=workers,
            text_column=text_column,
            encoding=encoding,
            **options.assignments(changes),
        )
        print(f"Saved {len(trained):,} vectors of {dim} dimensions to {out}")
    for word in map(as_typed, neighbours or []):
        nearest = api.neighbours(sources[0] if out is None else trained, word)
        print_table(
            [[f"Nearest to {word}", "Cosine"], *([other, f"{cosine:.3f}"] for other, cosine in nearest)]
        )


def pretrain(
    sources: Annotated[list[str], typer.Argument(help="Corpora or files of reviews. Labels are not needed.")],
    out: Annotated[Path, typer.Option(help="A new folder, for use as the setting bert.")],
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="CORPUS", help="Leave out these reviews. May be repeated.")
    ] = None,
    changes: options.Assignments = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Train sentiment BERT: go on with masked-word training, on reviews and guided by a lexicon."""
    from kerasenti.training.pretrain import pretrain as run

    history = run(
        sources,
        out,
        exclude=exclude or [],
        text_column=text_column,
        encoding=encoding,
        **options.assignments(changes),
    )
    names = [name for name in history[0] if name != "epoch"]
    rows = [[record["epoch"], *(f"{record[name]:.3f}" for name in names)] for record in history]
    print_table([["epoch", *(name.replace("_", " ") for name in names)], *rows])
    print(f"Saved {out}")

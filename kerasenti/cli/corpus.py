"""`corpus list` and `corpus show`."""

from typing import Any

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_json, print_table

corpus_app = typer.Typer(help="List the catalogue, or describe a corpus.", no_args_is_help=True)

_MOST_COLUMNS = 30
_PREVIEW_CHARACTERS = 40


@corpus_app.command("list", cls=options.Command)
def list_catalogue() -> None:
    """The corpora and word lists that can be given by name."""
    from kerasenti.datasets.catalogue import entries

    rows = [
        [each.name, each.kind, each.description, each.credit, each.licence] for each in entries().values()
    ]
    print_table([["Name", "Kind", "Contents", "Credit", "Licence"], *rows])


@corpus_app.command(cls=options.Command)
def show(
    corpus: options.Corpus,
    as_json: options.Json = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    stars: options.Stars = 2,
    labels: options.Labels = None,
    keep_repeats: options.KeepRepeats = False,
) -> None:
    """A corpus's classes and lengths, what was dropped, and a few rows. It need not have labels."""
    from kerasenti.datasets import load_corpus
    from kerasenti.datasets.description import describe

    asks_for_labels = label_column is not None or labels is not None or stars != 2
    facts = describe(
        load_corpus(
            corpus,
            text_column=text_column,
            label_column=label_column,
            encoding=encoding,
            stars=stars,
            labels=labels,
            keep_repeats=keep_repeats,
            labelled=True if asks_for_labels else None,
        )
    )
    if as_json:
        print_json(facts)
        return
    preview = facts.pop("preview")
    columns = facts["columns"]
    facts["columns"] = ", ".join(columns[:_MOST_COLUMNS]) + (", ..." if len(columns) > _MOST_COLUMNS else "")
    rows = []
    for name, value in facts.items():
        rows += [[name if number == 0 else "", line] for number, line in enumerate(_lines(value)) if line]
    print_table(rows)
    print()
    shown = [[row["row"], row["label"] or "-", _shortened(row["text"])] for row in preview]
    print_table([["Row", "Label", "Text"], *shown])


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [", ".join(f"{key} {number:,}" for key, number in value.items()) or "none"]
    if isinstance(value, list):
        return value
    return [f"{value:,}" if isinstance(value, int) else value]


def _shortened(text: str) -> str:
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"

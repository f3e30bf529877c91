"""`models` and `corpus`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_json, print_table, print_text

if TYPE_CHECKING:
    from kerasenti.settings.declaring import Setting

corpus_app = typer.Typer(help="List the catalogue, or describe a corpus.", no_args_is_help=True)


def models(
    name: Annotated[str | None, typer.Argument(help="A model whose settings to show.")] = None,
) -> None:
    """List the models, or one model's settings and defaults."""
    from kerasenti.settings.showing import shown
    from kerasenti.training.models import find, model_names

    if name is None:
        print_table([["Model", "What it is"], *([each, find(each).about] for each in model_names())])
        return
    model = find(name)
    rows = [
        [
            each.name,
            shown(each.default),
            f"{each.meaning} ({each.legal}){_only_when(each, model.settings)}".strip(),
        ]
        for each in model.settings.values()
    ]
    print_text(f"{model.name}: {model.about}\n")
    print_table([["Setting", "Default", "Meaning"], *rows])


def _only_when(setting: "Setting", settings: "dict[str, Setting]") -> str:
    from kerasenti.settings.declaring import requirements

    needed = requirements(setting, settings)
    return f". Only if {' and '.join(needed)}" if needed else ""


@corpus_app.command("list")
def list_catalogue() -> None:
    """The corpora and word lists that can be given by name."""
    from kerasenti.datasets.catalogue import entries

    rows = [[entry.name, entry.kind, entry.description, entry.credit] for entry in entries().values()]
    print_table([["Name", "Kind", "Contents", "Credit"], *rows])


@corpus_app.command()
def show(
    corpus: options.Corpus,
    as_json: options.Json = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    stars: options.Stars = 2,
    keep_repeats: options.KeepRepeats = False,
) -> None:
    """A corpus's classes, lengths and vocabulary, and what was dropped and why."""
    from kerasenti.datasets import load_corpus
    from kerasenti.datasets.description import describe

    facts = describe(
        load_corpus(
            corpus,
            text_column=text_column,
            label_column=label_column,
            encoding=encoding,
            stars=stars,
            keep_repeats=keep_repeats,
        )
    )
    if as_json:
        print_json(facts)
        return
    rows = []
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {number:,}" for key, number in value.items()) or "none"
        lines = value if isinstance(value, list) else [f"{value:,}" if isinstance(value, int) else value]
        rows += [[name if number == 0 else "", line] for number, line in enumerate(lines) if line]
    print_table(rows)

"""`train`, `evaluate`, `predict` and `explain`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import announce, print_json, print_table, print_text
from kerasenti.settings import DEFAULT_MODEL
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed


def train(
    corpus: Annotated[
        list[str], typer.Argument(help="Catalogue names, files or folders, or - for standard input.")
    ],
    model: Annotated[
        str | None, typer.Option(help="A name from kerasenti models, or my_nets.py:build. Default: fast.")
    ] = None,
    start_from: Annotated[
        Path | None, typer.Option("--from", metavar="CHECKPOINT", help="Adapt this model, such as general.")
    ] = None,
    changes: options.Assignments = None,
    out: Annotated[
        Path | None, typer.Option(help="The checkpoint. Default: checkpoints/CORPUS-MODEL.")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    stars: options.Stars = 2,
    labels: options.Labels = None,
    keep_repeats: options.KeepRepeats = False,
    dimension_column: Annotated[
        str | None, typer.Option(help="Train a dimension-aware BERT model on this column.")
    ] = None,
) -> None:
    """Train a model on labelled reviews, and save it."""
    from kerasenti.datasets import load_corpora
    from kerasenti.runtime.checkpoint import check_target
    from kerasenti.support.paths import CHECKPOINTS
    from kerasenti.training.models import find
    from kerasenti.workflow.train import train as run

    settings = options.assignments(changes)
    if model and "model" in settings:
        raise KerasentiError("The model is given both by --model and by --set. Keep one.")
    model = settings.pop("model", model)
    for option in settings.keys() & {"corpus", "out", "labels", "start_from", "dimension_column"}:
        raise KerasentiError(f"{option} is not a setting. See kerasenti train --help for the options.")
    if start_from:
        name = f"from-{start_from.name}"
    else:
        chosen = find(model or ("bert-bigru" if dimension_column else DEFAULT_MODEL))
        chosen.resolve(settings)  # A mistake in the settings shows before the corpus is read.
        name = chosen.name
    rows = load_corpora(
        corpus,
        text_column=text_column,
        label_column=label_column,
        encoding=encoding,
        stars=stars,
        labels=labels,
        keep_repeats=keep_repeats,
        by_aspect=dimension_column is not None,
    )
    announce(rows)
    out = out or CHECKPOINTS / f"{rows.name}-{name}"
    check_target(out, corpus)
    run(rows, model, out=out, start_from=start_from, dimension_column=dimension_column, **settings)
    print_text(f"Saved {out}")


def evaluate(
    checkpoint: options.Checkpoint,
    corpus: options.Corpus,
    as_json: options.Json = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    keep_repeats: options.KeepRepeats = False,
    dimension_column: Annotated[
        str, typer.Option(help="The column of dimensions, for a dimension-aware model.")
    ] = "dimension",
) -> None:
    """Score a checkpoint on labelled reviews that it was not trained on."""
    from kerasenti.workflow.evaluate import evaluate as run

    scores = run(
        checkpoint,
        corpus,
        dimension_column=dimension_column,
        text_column=text_column,
        label_column=label_column,
        encoding=encoding,
        labels=labels,
        keep_repeats=keep_repeats,
    )
    if as_json:
        print_json(scores)
    else:
        _print_scores(scores)


def _print_scores(scores: dict[str, Any]) -> None:
    def figures(part: dict[str, Any], names: Sequence[str]) -> list[str]:
        return ["" if part[name] is None else f"{part[name]:.4f}" for name in names]

    parts = {"all" if scores["seen"] is None else "not in training": scores}
    if scores["official"] and scores["seen"]:
        parts["whole test set"] = scores["all"]
    names = ["accuracy", "precision", "recall", "f1", "macro_f1", "auc"]
    print_table(
        [["", "rows", *names], *([name, part["rows"], *figures(part, names)] for name, part in parts.items())]
    )
    if scores["seen"]:
        print_text(f"The first line leaves out {scores['seen']:,} rows that the model was trained on.")
    averaged = f"of the class {scores['positive_class']}" if scores["positive_class"] else "macro averages"
    print_text(f"Precision, recall and F1 are {averaged}.")
    if "detection_f1" in scores:
        print_text(f"Dimension detection, micro-F1: {scores['detection_f1']:.4f}")

    names = ["precision", "recall", "f1"]
    with_rows = {name: own for name, own in scores["per_class"].items() if own["support"]}
    by_class = [[name, own["support"], *figures(own, names)] for name, own in with_rows.items()]
    counts = [[name, *row] for name, row in zip(scores["labels"], scores["confusion"], strict=True)]
    for table in (
        [["class", "rows", *names], *by_class],
        [["true \\ predicted", *scores["labels"]], *counts],
    ):
        print()
        print_table(table)


def predict(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CHECKPOINT] [FILE]",
            help="A checkpoint (default: general), then a file of reviews, or - for standard input.",
        ),
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A review. May be repeated.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv, .tsv, .xlsx or .jsonl file.")] = None,
    to_label: Annotated[
        Path | None, typer.Option(help="Also write the rows most worth labelling to this sheet.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help="The number of rows for --to-label. Default: 300.")
    ] = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Add a prediction and probabilities to each row. Without --out, print CSV."""
    from kerasenti.runtime.checkpoint import GENERAL, MANIFEST, locate
    from kerasenti.workflow.predict import predict_file, predict_texts

    paths = list(paths or [])
    file = paths.pop() if paths and not text else None
    if len(paths) > 1 or not (text or file) or (file and (locate(Path(file)) / MANIFEST).is_file()):
        raise KerasentiError("Give either a file, or - for standard input, or --text.")
    if count and not to_label:
        raise KerasentiError("--count is the number of rows for --to-label. Give that too.")
    checkpoint = paths[0] if paths else GENERAL
    if file:
        predict_file(
            checkpoint,
            file,
            out,
            text_column=text_column,
            encoding=encoding,
            to_label=to_label,
            count=count or 300,
        )
    elif to_label or text_column or encoding:
        raise KerasentiError("--to-label, --text-column and --encoding are for a file, not for --text.")
    else:
        predict_texts(checkpoint, [as_typed(review) for review in text or []], out)


def explain(
    text: Annotated[str, typer.Option(help="The review.")],
    checkpoint: options.OptionalCheckpoint = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a heat map.")] = None,
    language: options.Language = None,
) -> None:
    """Show each word's lexicon weight and attention, and how the score changes when it is removed."""
    from kerasenti.plotting.heat_map import heat_map_file, word_table, write_heat_map
    from kerasenti.plotting.messages import check_language
    from kerasenti.runtime.checkpoint import GENERAL
    from kerasenti.training.loading import load_model

    language = check_language(language or "en")
    if out:
        heat_map_file(out)
    explanation = load_model(checkpoint or GENERAL).explain(as_typed(text))
    if not explanation.words:
        raise KerasentiError("The text is empty, or is a shop's placeholder. Give a review.")
    if out:
        write_heat_map(explanation, out, language)
    shares = ", ".join(f"{name} {p:.3f}" for name, p in explanation.probabilities.items())
    print_text(f"Prediction: {explanation.prediction} ({shares})\n")
    if explanation.passages > 1:
        print_text("The text is long, so each change is in the score of the passage around that word.\n")
    print_table(word_table(explanation))

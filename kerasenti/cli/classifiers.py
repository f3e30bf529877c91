"""`train`, `evaluate`, `predict` and `explain`."""

from pathlib import Path
from typing import Annotated

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import announce, print_json, print_table
from kerasenti.settings import DEFAULT_MODEL
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed


def train(
    corpus: options.Corpus,
    model: Annotated[str, typer.Option(help="See kerasenti models.")] = DEFAULT_MODEL,
    changes: options.Assignments = None,
    out: Annotated[
        Path | None, typer.Option(help="The checkpoint. Default: checkpoints/CORPUS-MODEL.")
    ] = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    stars: options.Stars = 2,
    keep_repeats: options.KeepRepeats = False,
    dimension_column: Annotated[
        str | None, typer.Option(help="Train a dimension-aware BERT model on this column.")
    ] = None,
) -> None:
    """Train a model on labelled reviews, and save it."""
    from kerasenti import workflow as models
    from kerasenti.datasets import load_corpus
    from kerasenti.settings import model_name, resolve
    from kerasenti.support.paths import CHECKPOINTS

    settings = options.assignments(changes)
    model = model_name(settings.pop("model", model))
    resolve(model, settings)
    rows = load_corpus(
        corpus,
        text_column=text_column,
        label_column=label_column,
        encoding=encoding,
        stars=stars,
        keep_repeats=keep_repeats or dimension_column is not None,
    )
    announce(rows)
    out = out or CHECKPOINTS / f"{rows.name}-{model}"
    models.train(rows, model, out=out, dimension_column=dimension_column, **settings)
    print(f"Saved {out}")


def evaluate(
    checkpoint: options.Checkpoint,
    corpus: options.Corpus,
    as_json: options.Json = False,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    keep_repeats: options.KeepRepeats = False,
    dimension_column: Annotated[str, typer.Option(help="For a dimension-aware model.")] = "dimension",
) -> None:
    """Score a checkpoint on labelled reviews: the test part, if the corpus comes split."""
    from kerasenti import workflow as models
    from kerasenti.support.metrics import SCORES

    result = models.evaluate(
        checkpoint,
        corpus,
        dimension_column=dimension_column,
        text_column=text_column,
        label_column=label_column,
        encoding=encoding,
        keep_repeats=keep_repeats,
    )
    if as_json:
        print_json(result)
        return
    parts = {"all": result, **({"not in training": result["unseen"]} if "unseen" in result else {})}
    rows = [[name, part["rows"], *(f"{part[score]:.4f}" for score in SCORES)] for name, part in parts.items()]
    print_table([["", "rows", *SCORES], *rows])
    if "detection_f1" in result:
        print(f"Dimension detection, micro-F1: {result['detection_f1']:.4f}")
    print()
    counts = [[name, *row] for name, row in zip(result["labels"], result["confusion"], strict=True)]
    print_table([["true \\ predicted", *result["labels"]], *counts])


def predict(
    checkpoint: options.Checkpoint,
    file: Annotated[str | None, typer.Argument(help="A file of reviews, or - for standard input.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A review. May be repeated.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv, .tsv, .xlsx or .jsonl file.")] = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Add a prediction and probabilities to each row. Without --out, print CSV."""
    if (file is None) == (not text):
        raise KerasentiError("Give either a file, or - for standard input, or --text.")
    from kerasenti.runtime import scoring

    if file is None:
        scoring.predict_texts(checkpoint, [as_typed(review) for review in text or []], out)
    else:
        scoring.predict_file(checkpoint, file, out, text_column=text_column, encoding=encoding)


def explain(
    checkpoint: options.Checkpoint,
    text: Annotated[str, typer.Option(help="The review.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a heat map.")] = None,
) -> None:
    """Show each word's lexicon weight and attention, and how the score moves without it."""
    from kerasenti.classifier import SentimentClassifier
    from kerasenti.runtime.heat_map import word_table, write_heat_map

    explanation = SentimentClassifier.load(checkpoint).explain(as_typed(text))
    if out:
        write_heat_map(explanation, out)
    shares = ", ".join(f"{name} {p:.3f}" for name, p in explanation.probabilities.items())
    print(f"Prediction: {explanation.prediction} ({shares})\n")
    print_table(word_table(explanation))

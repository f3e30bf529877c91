"""What `train`, `evaluate` and `predict` do: from a corpus or a file, to a checkpoint, scores or a table."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasenti.datasets import Corpus, load_corpus, open_table, write_table
from kerasenti.runtime import checkpoint, evaluation, predictions
from kerasenti.runtime.trained import TrainedModel
from kerasenti.settings import DEFAULT_MODEL
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import OutputFile
from kerasenti.support.paths import cache_dir
from kerasenti.training.loading import ModelOrPath, load_any, load_model

if TYPE_CHECKING:
    from kerasenti.aspects.supervised import AspectClassifier
    from kerasenti.classifier import SentimentClassifier
    from kerasenti.training.models import Builder

Place = str | os.PathLike[str]


class NotSavedError(KerasentiError):
    """Training finished, but the checkpoint could not be written where it was asked for.

    Attributes:
        model: The fitted model.
    """

    model: Any = None


def train(
    corpus: Corpus | Place | Sequence[Place],
    model: "str | Builder" = DEFAULT_MODEL,
    *,
    out: Place | None = None,
    dimension_column: str | None = None,
    labels: Any = None,
    **settings: Any,
) -> "SentimentClassifier | AspectClassifier":
    """Fit a model on a corpus, or on its train part if it comes split.

    Args:
        corpus: A `Corpus`, or what `load_corpus` takes.
        model: A model's name, or a builder.
        out: A folder for the checkpoint. It is checked before training starts.
        dimension_column: Train a dimension-aware model, with the dimensions in this column.
        labels: What the corpus's labels mean, such as "喜欢=positive,讨厌=negative".
        settings: The model's settings.

    Example:
        model = train("hotel", "svm", out="checkpoints/hotel", C=1.0)
    """
    from kerasenti.aspects.supervised import AspectClassifier
    from kerasenti.classifier import SentimentClassifier

    if out is not None:
        checkpoint.check_target(Path(out), [corpus])
    if not isinstance(corpus, Corpus):
        corpus = load_corpus(corpus, labels=labels, keep_repeats=dimension_column is not None)
    elif labels:
        raise KerasentiError("labels is for reading a file. Give it to load_corpus, which made this corpus.")
    rows = corpus.training_part()
    if len(rows) < len(corpus):
        progress.say(f"The corpus comes split. Training on the {len(rows):,} rows of its training part.")
    fitted: SentimentClassifier | AspectClassifier
    if dimension_column is None:
        fitted = SentimentClassifier(model, **settings).fit(rows.texts, rows.labels)
    else:
        dimensions = evaluation.column(rows, dimension_column)
        fitted = AspectClassifier(model, **settings).fit(rows.texts, dimensions, rows.labels)  # type: ignore[arg-type]
    if out is not None:
        save_or_rescue(fitted, Path(out))
    return fitted


def save_or_rescue(fitted: "SentimentClassifier | AspectClassifier", out: Path) -> None:
    """Save a model. If that fails, save it elsewhere and say where, so that the training is not lost."""
    try:
        fitted.save(out)
    except (KerasentiError, OSError) as error:
        rescued = _rescue(fitted)
        where = f"The trained model was saved to {rescued} instead." if rescued else "No other place worked."
        failure = NotSavedError(f"{error} {where}")
        failure.model = fitted
        raise failure from error


def _rescue(fitted: "SentimentClassifier | AspectClassifier") -> Path | None:
    for find_place in (lambda: cache_dir("rescued"), tempfile.gettempdir):
        with suppress(KerasentiError, OSError):
            folder = Path(tempfile.mkdtemp(prefix="checkpoint-", dir=find_place()))
            fitted.save(folder)
            return folder
    return None


def evaluate(
    model: ModelOrPath, corpus: Corpus | Place, *, dimension_column: str = "dimension", **reading: Any
) -> dict[str, Any]:
    """Score a model on labelled rows that it was not trained on. Of a split corpus, the test part is used.

    Args:
        model: A checkpoint's path, or a fitted model.
        corpus: A `Corpus`, or what `load_corpus` takes.
        dimension_column: For a dimension-aware model, the column of dimensions.
        reading: Keywords for `load_corpus`.

    Returns:
        `rows`, `accuracy`, `precision`, `recall`, `f1`, `macro_f1`, `auc`, `per_class`, and `confusion` with
        the true `labels` down its rows. These cover only the unseen rows, and are repeated under `unseen`.
        `seen` counts the other rows, and `all` has the same scores for every row. `official` says whether the
        rows are the test part of a corpus that comes split.

    Example:
        evaluate("checkpoints/hotel", "held-out.csv")["accuracy"]
    """
    trained = load_any(model)
    if not isinstance(corpus, Corpus):
        if isinstance(trained, TrainedModel):
            reading["classes"] = trained.classes.ordered_names
        else:
            reading["keep_repeats"] = True  # A text has a row for each of its opinions.
        corpus = load_corpus(corpus, **reading)
        for line in corpus.account():
            progress.say(line)
    if isinstance(trained, TrainedModel):
        scores = evaluation.score_reviews(trained, corpus)
    else:
        scores = evaluation.score_opinions(trained, corpus, dimension_column)
    return scores | {"official": "test" in (corpus.split or ())}


def predict_file(
    model: ModelOrPath,
    source: Place,
    out: Place | None = None,
    *,
    text_column: str | int | None = None,
    encoding: str | None = None,
) -> int:
    """Write each row of a file, followed by `prediction` and `p_<label>`. Returns the number of rows.

    Args:
        model: A checkpoint's path, or a fitted model.
        source: A file of reviews, or "-" for standard input. It is read row by row.
        out: A .csv, .tsv, .xlsx or .jsonl file. Without it, CSV goes to standard output.
        text_column: The column of reviews, by name or by number from 1. It is found if not given.
        encoding: The file's encoding. It is found if not given.

    Example:
        predict_file("checkpoints/hotel", "new-reviews.csv", "scored.xlsx")
    """
    output = _checked_output(out, source)
    with open_table(source, text_column=text_column, encoding=encoding) as table:
        count = _write(load_model(model), table.header, table.rows, table.text_index, output)
    for note in table.notes:
        progress.say(note)
    if out is not None:
        progress.say(f"Wrote {count:,} rows to {out}.")
    return count


def predict_texts(model: ModelOrPath, texts: Iterable[str], out: Place | None = None) -> int:
    """`predict_file` for texts that are not in a file."""
    output = _checked_output(out, None)
    return _write(load_model(model), ["text"], ([text] for text in texts), 0, output)


def _checked_output(out: Place | None, source: Place | None) -> OutputFile | None:
    if out is None:
        return None
    output = OutputFile("predict", Path(out), inputs=[source], recognise=_is_predictions)
    output.check()
    return output


def _is_predictions(path: Path) -> bool:
    with suppress(KerasentiError), open_table(path, text_column=1) as table:
        return predictions.has_predictions(table.header)
    return False


def _write(
    model: TrainedModel,
    header: list[str],
    rows: Iterator[list[str]],
    text_index: int,
    output: OutputFile | None,
) -> int:
    added = predictions.added_columns(header, model.classes.ordered_names)
    if added[0] != "prediction":
        progress.say(f"The file already has predictions, which are kept. The new ones are in {added[0]}.")
    with output.writing() if output else nullcontext():
        scored = predictions.with_predictions(model, rows, text_index)
        return write_table(output.path if output else None, [*header, *added], scored)

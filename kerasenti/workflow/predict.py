"""From texts or a file of reviews to predictions."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import overload

import numpy as np

from kerasenti.datasets import open_table, write_table
from kerasenti.runtime import inputs, predictions, uncertain
from kerasenti.runtime.checkpoint import GENERAL
from kerasenti.runtime.trained import TrainedModel
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import OutputFile
from kerasenti.text import is_empty
from kerasenti.training.loading import ModelOrPath, load_model

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")


@overload
def sentiment(text: str) -> float: ...  # type: ignore[overload-overlap]
@overload
def sentiment(text: Iterable[str]) -> np.ndarray: ...
def sentiment(text: str | Iterable[str]) -> float | np.ndarray:
    """A score from 0 (negative) to 1 (positive), by the shipped model: P(positive) + P(neutral) / 2.

    Args:
        text: A review, or a list of them, which gives an array. An empty text scores 0.5.

    Example:
        >>> sentiment("房间很干净，下次还来") > 0.5
        True
    """
    texts = inputs.texts([text] if isinstance(text, str) or not isinstance(text, Iterable) else text)
    scores = _general().ordered_proba(texts) @ [0, 0.5, 1]
    scores[[is_empty(each) for each in texts]] = 0.5
    return scores if isinstance(text, Iterable) and not isinstance(text, str) else float(scores[0])


@cache
def _general() -> TrainedModel:
    return load_model(GENERAL)


def predict_file(
    model: ModelOrPath,
    source: str | Path,
    out: str | Path | None = None,
    *,
    text_column: str | int | None = None,
    encoding: str | None = None,
    to_label: str | Path | None = None,
    count: int = 300,
) -> int:
    """Write each row of a file, followed by `prediction` and `p_<label>`. Returns the number of rows.

    Args:
        model: A checkpoint's path, "general", or a fitted model.
        source: A file of reviews, or "-" for standard input. It is read row by row.
        out: A .csv, .tsv, .xlsx or .jsonl file. Without it, CSV goes to standard output.
        text_column: The column of reviews, by name or by number from 1. It is found if not given.
        encoding: The file's encoding. It is found if not given.
        to_label: A sheet for the `count` rows that the model is least sure of. Fill in its `label` column,
            and `train` reads it.

    Example:
        predict_file("general", "new-reviews.csv", "scored.xlsx")
    """
    output = _checked_output(out, source)
    sheet = _checked_sheet(to_label, source, out)
    if count < 1:
        raise KerasentiError(f"count must be 1 or more; received {count}.")
    trained, sample = load_model(model), uncertain.MostUncertain(count) if sheet else None
    with output.writing() if output else nullcontext():
        rows = score_table(
            trained,
            source,
            output.path if output else None,
            text_column=text_column,
            encoding=encoding,
            sample=sample,
        )
    if out is not None:
        progress.say(f"Wrote {rows:,} rows to {out}.")
    if sheet and sample:
        with sheet.writing():
            chosen = write_table(sheet.path, uncertain.HEADER, sample.sheet())
        labels = ", ".join(trained.classes.ordered_names)
        progress.say(f"Wrote {chosen:,} rows to {to_label}. Fill in its label column with: {labels}.")
    return rows


def predict_texts(model: ModelOrPath, texts: Iterable[str], out: str | Path | None = None) -> int:
    """`predict_file` for texts that are not in a file."""
    output, trained = _checked_output(out, None), load_model(model)
    header = ["text", *predictions.added_columns(["text"], trained.classes.ordered_names)]
    with output.writing() if output else nullcontext():
        scored = predictions.with_predictions(trained, ([text] for text in texts), 0)
        return write_table(output.path if output else None, header, scored)


def score_table(
    model: TrainedModel,
    source: str | Path,
    out: Path | None,
    *,
    text_column: str | int | None = None,
    encoding: str | None = None,
    sample: uncertain.MostUncertain | None = None,
) -> int:
    """The work of `predict_file`, once `out` is known to be safe to write."""
    with open_table(source, text_column=text_column, encoding=encoding) as table:
        added = predictions.added_columns(table.header, model.classes.ordered_names)
        if added[0] != "prediction":
            progress.say(f"The file already has predictions, which are kept. The new ones are in {added[0]}.")
        scored: Iterator[list] = predictions.with_predictions(model, table.rows, table.text_index)
        if sample:
            scored = sample.watch(scored, table.text_index, len(model.classes))
        rows = write_table(out, [*table.header, *added], scored)
    for note in table.notes:
        progress.say(note)
    return rows


def _checked_output(out: str | Path | None, source: str | Path | None) -> OutputFile | None:
    if out is None:
        return None
    output = OutputFile("predict", out, inputs=[source], recognise=_has_predictions)
    output.check()
    return output


def _checked_sheet(path: str | Path | None, source: str | Path, out: str | Path | None) -> OutputFile | None:
    """A sheet that someone has begun to label is never replaced."""
    if path is None:
        return None
    sheet = OutputFile("predict --to-label", path, inputs=[source])
    if sheet.path.suffix.lower() not in _TABLE_SUFFIXES:
        raise KerasentiError(f"--to-label must end in one of {', '.join(_TABLE_SUFFIXES)}; received {path}.")
    if out is not None and sheet.path.resolve() == Path(out).expanduser().resolve():
        raise KerasentiError("--out and --to-label are the same file. Give each its own name.")
    sheet.check()
    return sheet


def _has_predictions(path: Path) -> bool:
    with suppress(KerasentiError), open_table(path, text_column=1) as table:
        return predictions.has_predictions(table.header)
    return False

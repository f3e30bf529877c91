"""A fitted model at work: scores on labelled rows, and predictions for a file of any size."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.classifier import SentimentClassifier
from kerasenti.datasets import Corpus, class_order, open_table, write_table
from kerasenti.runtime import inputs
from kerasenti.support import metrics, progress

Model = SentimentClassifier | str | os.PathLike[str]
Chunk = list[list[str]]

_IN_FLIGHT = 2
_CHUNK_ROWS = 8192
_CHUNK_CHARACTERS = 4_000_000


def _loaded(model: Model) -> SentimentClassifier:
    return model if isinstance(model, SentimentClassifier) else SentimentClassifier.load(model)


def display_order(model: SentimentClassifier) -> tuple[list[str], np.ndarray]:
    """The classes' names from negative to positive, and the model's column for each."""
    names = inputs.class_names(model.classes_)
    return class_order(names), inputs.numbered(class_order(names), names)


def score_corpus(model: SentimentClassifier, corpus: Corpus) -> dict[str, Any]:
    """The scores that `kerasenti.evaluate` describes."""
    labels, columns = display_order(model)
    test = corpus.part("test")
    true = inputs.numbered(test.labels, labels)
    predicted = model.predict_proba(test.texts)[:, columns].argmax(axis=1)

    def scored(rows: np.ndarray) -> dict[str, Any]:
        matrix = metrics.confusion(true[rows], predicted[rows], len(labels))
        return {
            "rows": int(rows.sum()),
            **metrics.scores(matrix),
            "labels": labels,
            "confusion": matrix.tolist(),
        }

    result = scored(np.ones(len(test), dtype=bool))
    if corpus.split and "train" in corpus.split:
        trained_on = set(corpus.part("train").texts)
        if (unseen := np.array([text not in trained_on for text in test.texts])).any():
            result["unseen"] = scored(unseen)
    return result


def predict_file(
    model: Model,
    source: str | Path,
    out: str | Path | None = None,
    *,
    text_column: str | int | None = None,
    encoding: str | None = None,
) -> int:
    """Write each row of `source` as typed, then `prediction` and `p_<label>`. Returns the number of rows.

    Rows are streamed. `out` is a .csv, .tsv, .xlsx or .jsonl file, or None for CSV on standard output.
    """
    with open_table(source, text_column=text_column, encoding=encoding) as table:
        count = _write(_loaded(model), table.header, table.rows, table.text_index, out, source)
    for note in table.notes:
        progress.say(note)
    if out is not None:
        progress.say(f"Wrote {count:,} rows to {out}.")
    return count


def predict_texts(model: Model, texts: Iterable[str], out: str | Path | None = None) -> int:
    """`predict_file` for texts that are not in a file."""
    return _write(_loaded(model), ["text"], ([text] for text in texts), 0, out, None)


def _write(
    model: SentimentClassifier,
    header: list[str],
    rows: Iterator[list[str]],
    text_index: int,
    out: str | Path | None,
    source: str | Path | None,
) -> int:
    labels, columns = display_order(model)
    blank = [None] * (1 + len(labels))

    def score(chunk: Chunk) -> np.ndarray:
        return model.predict_proba([row[text_index] for row in chunk])[:, columns]

    def scored() -> Iterator[Sequence[Any]]:
        for chunk, probabilities in _overlapped(score, _chunks(rows)):
            best, rounded = (
                probabilities.argmax(axis=1).tolist(),
                probabilities.astype(float).round(6).tolist(),
            )
            for row, label, shares in zip(chunk, best, rounded, strict=True):
                yield [*row, labels[label], *shares] if row[text_index].strip() else [*row, *blank]

    added = ["prediction", *(f"p_{label}" for label in labels)]
    return write_table(None if out is None else Path(out), [*header, *added], scored(), source=source)


def _overlapped(
    score: Callable[[Chunk], np.ndarray], chunks: Iterator[Chunk]
) -> Iterator[tuple[Chunk, np.ndarray]]:
    """Each chunk with its scores, in order. One is cut into words while another is in the network."""
    for chunk in islice(chunks, 1):  # Alone, since it compiles the network.
        yield chunk, score(chunk)
    with ThreadPoolExecutor(_IN_FLIGHT) as pool:
        submitted = ((chunk, pool.submit(score, chunk)) for chunk in chunks)
        flying = deque(islice(submitted, _IN_FLIGHT))
        while flying:
            chunk, future = flying.popleft()
            scores = future.result()
            flying.extend(islice(submitted, 1))
            yield chunk, scores


def _chunks(rows: Iterator[list[str]]) -> Iterator[Chunk]:
    """Rows in lists that are bounded in both count and size."""
    chunk: Chunk = []
    size = 0
    while some := list(islice(rows, 64)):
        chunk += some
        size += sum(len(cell) for row in some for cell in row)
        if len(chunk) >= _CHUNK_ROWS or size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk

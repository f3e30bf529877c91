"""Adds predictions to the rows of a table of any size."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

import numpy as np

from kerasenti.runtime.trained import TrainedModel
from kerasenti.text import is_empty

Chunk = list[list[str]]

_THREADS = 3  # One may hold Python's lock and one wait for it, while the third is in the network.
_CHUNK_ROWS = 4096
_CHUNK_CHARACTERS = 4_000_000
_ADDED_COLUMN = re.compile(r"prediction(_\d+)?")


def added_columns(header: Sequence[str], labels: Sequence[str]) -> list[str]:
    """`prediction` and `p_<label>`. If the file already has them, they are `prediction_2` and so on."""
    taken = {name.strip().casefold() for name in header}
    names, number = ["prediction", *(f"p_{label}" for label in labels)], 1
    added = names
    while any(name.casefold() in taken for name in added):
        number += 1
        added = [f"{name}_{number}" for name in names]
    return added


def has_predictions(header: Sequence[str]) -> bool:
    """Whether a table's last columns are those that `predict` adds."""
    before = list(header)
    while before and before[-1].startswith("p_"):
        before.pop()
    return 0 < len(before) <= len(header) - 2 and bool(_ADDED_COLUMN.fullmatch(before[-1]))


def with_predictions(model: TrainedModel, rows: Iterator[list[str]], text_index: int) -> Iterator[list[Any]]:
    """Each row as it came, then its prediction and probabilities. An empty text gets empty cells."""
    labels = model.classes.ordered_names
    blank = [None] * (1 + len(labels))

    def score(chunk: Chunk) -> np.ndarray:
        return model.ordered_proba([row[text_index] for row in chunk])

    for chunk, probabilities in _in_threads(score, _chunks(rows)):
        best, rounded = probabilities.argmax(axis=1).tolist(), probabilities.astype(float).round(6).tolist()
        for row, label, shares in zip(chunk, best, rounded, strict=True):
            yield [*row, *blank] if is_empty(row[text_index]) else [*row, labels[label], *shares]


def _in_threads(
    score: Callable[[Chunk], np.ndarray], chunks: Iterator[Chunk]
) -> Iterator[tuple[Chunk, np.ndarray]]:
    """Each chunk with its scores, in order. One chunk is cut into words while another is in the network."""
    first = list(islice(chunks, 2))
    if len(first) < 2:
        yield from ((chunk, score(chunk)) for chunk in first)
        return
    score(first[0][:1])  # Whatever is loaded on first use is then loaded once.
    with ThreadPoolExecutor(_THREADS) as pool:
        submitted = ((chunk, pool.submit(score, chunk)) for chunk in chain(first, chunks))
        running = deque(islice(submitted, _THREADS))
        while running:
            chunk, future = running.popleft()
            scores = future.result()
            running.extend(islice(submitted, 1))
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

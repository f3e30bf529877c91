"""Runs a network over rows of any length."""

from collections.abc import Iterator

import numpy as np

from kerasenti.backend import ON_TENSORFLOW
from kerasenti.runtime.batches import Sequences, like_length
from kerasenti.training.steps import Forward

BATCH_TOKENS = 8192

_ROWS = 512


def run_batches(
    forward: Forward, data: Sequences, max_tokens: int = BATCH_TOKENS, wanted: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each batch's row numbers and outputs, shortest rows first. Batches with no `wanted` row are skipped."""
    for rows in like_length(data.lengths, _ROWS, max_tokens=max_tokens):
        if wanted is None or wanted[rows].any():
            yield rows, forward(data.pad(rows, fixed_shapes=not ON_TENSORFLOW))[: len(rows)]


def as_classes(outputs: np.ndarray) -> np.ndarray:
    """One probability per class, from a softmax or from a single sigmoid unit."""
    return np.concatenate([1 - outputs, outputs], axis=-1) if outputs.shape[-1] == 1 else outputs


def probabilities(forward: Forward, data: Sequences, max_tokens: int = BATCH_TOKENS) -> np.ndarray:
    """Class probabilities, in the rows' own order."""
    rows, outputs = zip(*run_batches(forward, data, max_tokens), strict=True)
    return as_classes(np.concatenate(outputs)[np.argsort(np.concatenate(rows))])

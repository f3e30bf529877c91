"""Accuracy, precision, recall, F1 and loss, as the papers define them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

SCORES = ("accuracy", "precision", "recall", "f1")


def confusion(true: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts with true classes down the rows and predicted classes across."""
    cells = np.asarray(true, dtype=np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def scores(matrix: np.ndarray, positive: int = 1) -> dict[str, Any]:
    """The scores of a confusion matrix, from 0 to 1.

    With two classes, precision, recall and F1 are those of class `positive`. With more, they are
    unweighted means over the classes that were present or predicted. 0/0 counts as 0.
    """
    hits, present, predicted = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    counted = [positive] if len(matrix) == 2 else np.flatnonzero(present + predicted)
    return {
        "accuracy": float(hits.sum() / matrix.sum()),
        "precision": float((hits / np.maximum(predicted, 1))[counted].mean()),
        "recall": float((hits / np.maximum(present, 1))[counted].mean()),
        "f1": float((2 * hits / np.maximum(present + predicted, 1))[counted].mean()),
    }


def log_loss(true: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Mean cross-entropy. The last axis of `probabilities` runs over the classes."""
    chosen = np.take_along_axis(probabilities, true[..., None], axis=-1)[..., 0]
    return float(np.average(-np.log(np.maximum(chosen, 1e-7)), weights=weights))


def kept_epoch(history: Sequence[Mapping[str, float]]) -> int:
    """The epoch, from 1, with the lowest validation loss, or else the last."""
    losses = [record["validation_loss"] for record in history if "validation_loss" in record]
    return int(np.argmin(losses)) + 1 if losses else len(history)


def reliability(true: np.ndarray, probabilities: np.ndarray, bins: int = 10) -> np.ndarray:
    """For each bin of stated probability that has rows: their count, mean probability and share come true.

    With two classes the probability is that of the second, and with more that of the prediction.
    """
    about = np.ones(len(true), int) if probabilities.shape[1] == 2 else probabilities.argmax(axis=1)
    stated = probabilities[np.arange(len(true)), about]
    places = np.minimum((stated * bins).astype(int), bins - 1)
    rows, said, came = (np.bincount(places, values, bins) for values in (None, stated, true == about))
    return np.stack([rows, said / np.maximum(rows, 1), came / np.maximum(rows, 1)], axis=1)[rows > 0]


def calibration_error(true: np.ndarray, probabilities: np.ndarray) -> float:
    """Expected calibration error: the mean gap, over rows, between a bin's probability and its share."""
    rows, said, came = reliability(true, probabilities).T
    return float(np.average(abs(said - came), weights=rows))

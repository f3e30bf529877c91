"""Scores of a classifier: accuracy, precision, recall, F1, AUC, loss and calibration."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

SCORES = ("accuracy", "precision", "recall", "f1")
# The scores that a study can take as its `metric`.
METRICS = ("accuracy", "macro_f1", "f1", "auc")


def confusion(true: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts with true classes down the rows and predicted classes across."""
    cells = np.asarray(true, dtype=np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def positive_class(polarities: Sequence[int] | None) -> int | None:
    """The number of the positive class, if there are two classes and one is known to be positive.

    Otherwise None, which makes precision, recall and F1 macro averages. Sort order never decides.
    """
    if polarities is None or len(polarities) != 2 or list(polarities).count(1) != 1:
        return None
    return list(polarities).index(1)


def _class_scores(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Each class's precision, recall and F1. 0/0 counts as 0."""
    correct, present, predicted = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    return {
        "precision": correct / np.maximum(predicted, 1),
        "recall": correct / np.maximum(present, 1),
        "f1": 2 * correct / np.maximum(present + predicted, 1),
    }


def scores(matrix: np.ndarray, positive: int | None) -> dict[str, Any]:
    """Accuracy, precision, recall, F1 and macro-F1 of a confusion matrix, from 0 to 1.

    Precision, recall and F1 are those of class `positive` (see `positive_class`). If it is None, they are
    macro averages: unweighted means over the classes that have rows. A class with none has no recall.
    """
    by_class = _class_scores(matrix)
    occurring = np.flatnonzero(matrix.sum(axis=1))
    averaged = occurring if positive is None else [positive]
    return {
        "accuracy": float(np.trace(matrix) / matrix.sum()),
        **{name: float(values[averaged].mean()) for name, values in by_class.items()},
        "macro_f1": float(by_class["f1"][occurring].mean()),
    }


def per_class(matrix: np.ndarray, names: Sequence[str]) -> dict[str, dict[str, float]]:
    """For each class's name: its precision, recall, F1 and support (its number of rows)."""
    by_class = _class_scores(matrix) | {"support": matrix.sum(axis=1)}
    return {
        name: {score: values[number].item() for score, values in by_class.items()}
        for number, name in enumerate(names)
    }


def _counts_by_threshold(members: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives, as the threshold falls through each distinct probability."""
    _, levels = np.unique(-probabilities, return_inverse=True)
    return np.bincount(levels, members).cumsum(), np.bincount(levels, ~members).cumsum()


def roc_curve(members: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates of one class. `members` marks its rows, which must be some, not all."""
    true, false = _counts_by_threshold(members, probabilities)
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


def precision_recall_curve(members: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recall and precision of one class, from the highest threshold to the lowest."""
    true, false = _counts_by_threshold(members, probabilities)
    return true / true[-1], true / (true + false)


def average_precision(members: np.ndarray, probabilities: np.ndarray) -> float:
    """The area under one class's precision-recall curve, taken as steps."""
    recall, precision = precision_recall_curve(members, probabilities)
    return float(np.diff(recall, prepend=0) @ precision)


def roc_area(members: np.ndarray, probabilities: np.ndarray) -> float:
    """The area under one class's ROC curve."""
    false_rate, true_rate = roc_curve(members, probabilities)
    return float(np.trapezoid(true_rate, false_rate))


def auc(true: np.ndarray, probabilities: np.ndarray) -> float | None:
    """The area under the ROC curve, or None if the rows are all of one class.

    With more than two classes, it is the macro average of each class against the rest.
    """
    present = np.unique(true)
    if len(present) < 2:
        return None
    if probabilities.shape[1] == 2:
        present = present[1:]  # Both classes have the same area.
    return float(np.mean([roc_area(true == number, probabilities[:, number]) for number in present]))


def score(name: str, true: np.ndarray, probabilities: np.ndarray, positive: int | None) -> float:
    """One score by its name: "auc", or a key of `scores`. The AUC of rows of one class is NaN."""
    if name == "auc":
        area = auc(true, probabilities)
        return np.nan if area is None else area
    return scores(confusion(true, probabilities.argmax(axis=1), probabilities.shape[1]), positive)[name]


def summary(
    true: np.ndarray, probabilities: np.ndarray, names: Sequence[str], polarities: Sequence[int] | None
) -> dict[str, Any]:
    """Every score of some predictions, ready for JSON.

    Args:
        true: Each row's class number.
        probabilities: A row for each of those, and a column for each class.
        names: The classes' names, in the order of the columns.
        polarities: -1, 0 or 1 for each class, or None if they are unknown.

    Returns:
        The keys of `scores`, with `rows`, `auc`, `per_class`, `labels` and `confusion`. `positive_class`
        names the class that precision, recall and F1 are of, and is None if they are macro averages.
    """
    matrix = confusion(true, probabilities.argmax(axis=1), len(names))
    positive = positive_class(polarities)
    return {
        "rows": len(true),
        **scores(matrix, positive),
        "auc": auc(true, probabilities),
        "positive_class": None if positive is None else names[positive],
        "per_class": per_class(matrix, names),
        "labels": list(names),
        "confusion": matrix.tolist(),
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
    """For each bin of predicted probability that has rows: their count, mean probability and true frequency.

    With two classes the probability is that of the second class, and with more that of the predicted class.
    """
    classes = np.ones(len(true), int) if probabilities.shape[1] == 2 else probabilities.argmax(axis=1)
    predicted = probabilities[np.arange(len(true)), classes]
    in_bin = np.minimum((predicted * bins).astype(int), bins - 1)
    rows, expected, observed = (
        np.bincount(in_bin, each, bins) for each in (None, predicted, true == classes)
    )
    return np.stack([rows, expected / np.maximum(rows, 1), observed / np.maximum(rows, 1)], axis=1)[rows > 0]


def calibration_error(true: np.ndarray, probabilities: np.ndarray) -> float:
    """Expected calibration error (ECE): the mean gap between a bin's probability and its true frequency."""
    rows, expected, observed = reliability(true, probabilities).T
    return float(np.average(abs(expected - observed), weights=rows))

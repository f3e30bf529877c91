"""Checks the texts, labels and weights that a model is given."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kerasenti.datasets import MAX_CLASSES, MAX_TEXT_LENGTH, Classes
from kerasenti.support.errors import KerasentiError


def _is_missing(value: Any) -> bool:
    """None, NaN or pandas' NA."""
    return value is None or ((value == value) is not True and str(value) in ("nan", "<NA>"))


def texts(values: Iterable[Any]) -> list[str]:
    """The texts as a list, with a missing value as an empty text."""
    if isinstance(values, str | bytes):
        raise KerasentiError("Give a list of texts, such as [text], not a single string.")
    if getattr(values, "ndim", 1) != 1:
        raise KerasentiError("Give one column of texts, such as frame['review'], not a table.")
    checked = list(values)
    for row, text in enumerate(checked):
        if not isinstance(text, str):
            if not _is_missing(text):
                raise KerasentiError(
                    f"Texts must be strings, but row {row + 1} has the type {type(text).__name__}."
                )
            checked[row] = ""
        elif len(text) > MAX_TEXT_LENGTH:
            raise KerasentiError(
                f"Row {row + 1} has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}."
            )
    return checked


def labelled(values: Iterable[Any], labels: Iterable[Any]) -> tuple[list[str], list[Any]]:
    checked, labels = texts(values), list(labels)
    if len(checked) != len(labels) or not labels:
        raise KerasentiError(
            f"Give each text one label; received {len(checked)} texts and {len(labels)} labels."
        )
    for row, label in enumerate(labels):
        if _is_missing(label):
            raise KerasentiError(f"Row {row + 1} has no label. Label it or leave it out.")
    return checked, labels


def sample_weights(values: Iterable[float], rows: int) -> np.ndarray:
    try:
        weights = np.array(list(values), dtype=float)
    except TypeError, ValueError:
        raise KerasentiError("sample_weight must be a list of numbers, one for each text.") from None
    if weights.shape != (rows,):
        raise KerasentiError(f"Give each text one sample_weight; received {rows} texts and {weights.size}.")
    if not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise KerasentiError("Each sample_weight must be 0 or more, and some must be above 0.")
    return weights


def trainable_classes(labels: Iterable[Any]) -> Classes:
    """The classes of these labels, if there are enough to train on, and not too many."""
    classes = Classes.of(labels)
    if len(classes) < 2:
        raise KerasentiError(
            f"Every row has the label {str(classes.values[0])!r}. Training needs at least two classes."
        )
    if len(classes) > MAX_CLASSES:
        raise KerasentiError(
            f"The labels have {len(classes):,} distinct values; the limit is {MAX_CLASSES} classes."
        )
    return classes

"""Checks the texts and labels that the estimator is given."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kerasenti.datasets import MAX_CLASSES, MAX_TEXT_LENGTH, normalise_labels
from kerasenti.support.errors import KerasentiError

_SIGNS = {"very_negative": -1, "negative": -1, "neutral": 0, "positive": 1, "very_positive": 1}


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


def classes(labels: Sequence[Any]) -> np.ndarray:
    """The distinct labels, sorted as scikit-learn expects."""
    try:
        distinct = sorted(set(labels))
    except TypeError:
        raise KerasentiError("Labels must be all strings or all numbers.") from None
    if len(distinct) < 2:
        raise KerasentiError(
            f"Every row has the label {str(distinct[0])!r}. Training needs at least two classes."
        )
    if len(distinct) > MAX_CLASSES:
        raise KerasentiError(
            f"The labels have {len(distinct):,} distinct values; the limit is {MAX_CLASSES} classes."
        )
    return np.array(distinct)


def numbered(labels: Sequence[Any], known: np.ndarray | Sequence[Any]) -> np.ndarray:
    """Each label's place in `known`."""
    places = {label: place for place, label in enumerate(np.asarray(known).tolist())}
    if unseen := set(labels) - places.keys():
        raise KerasentiError(
            f"The model never saw the label {', '.join(sorted(repr(str(label)) for label in unseen))}. "
            f"Its classes are {', '.join(map(str, places))}: relabel or remove those rows."
        )
    return np.array([places[label] for label in labels], dtype=np.int64)


def class_names(known: np.ndarray | Sequence[Any]) -> list[str]:
    """Each class as a file's label would be read, so that a model fitted on 0 and 1 can score that file."""
    for stars in (2, 5):
        try:
            names = normalise_labels(list(known), stars)
        except KerasentiError:
            break
        if len(set(names)) == len(known):
            return names
    return [str(label) for label in known]


def polarities(known: np.ndarray | Sequence[Any]) -> tuple[int, ...]:
    """-1, 0 or 1 for each class. Of two classes that are not polarities, the second counts as positive."""
    signs = tuple(_SIGNS.get(name, 0) for name in class_names(known))
    if len(signs) != 2:
        return signs
    return (1, -1) if signs[0] > signs[1] else (-1, 1)

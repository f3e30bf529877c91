"""The two kinds of model that can judge clauses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kerasenti.datasets import Classes
from kerasenti.datasets.label_words import Meanings
from kerasenti.runtime.trained import OUTCOMES, TrainedAspectModel, TrainedModel
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.training.loading import load_any

_CHUNK = 2048


class PolarityModel:
    """A fitted classifier, with its classes summed into negative, neutral and positive.

    Args:
        model: A trained model, or anything with scikit-learn's `classes_` and `predict_proba`.
        labels: What its classes mean, where their names do not say: "A=positive,B=negative".
    """

    def __init__(self, model: Any, labels: Meanings = None) -> None:
        values = model.classes.values if isinstance(model, TrainedModel) else model.classes_
        classes = Classes.of(values, labels)
        polarities = classes.require_polarities("kerasenti aspects")
        if not {-1, 1} <= set(polarities):
            raise KerasentiError(
                f"The model's classes ({', '.join(classes.names)}) do not tell negative from positive. "
                "Use a checkpoint trained on polarities or stars, or give their meanings with --labels."
            )
        self._model = model
        self._signs = np.array(polarities)[classes.numbers(values)]
        self.has_neutral = 0 in polarities

    def probabilities(self, texts: Sequence[str], title: str = "Scoring clauses") -> np.ndarray:
        """`(texts, 3)`, for negative, neutral and positive."""
        return _predict(self._model, texts, (len(self._signs),), title) @ np.eye(3)[self._signs + 1]


class DimensionModel:
    """A dimension-aware model, which finds each clause's dimensions as well as their polarities."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.dimensions = model.dimensions if isinstance(model, TrainedAspectModel) else model.dimensions_

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """`(texts, dimensions, 4)`, for not mentioned, negative, neutral and positive."""
        return _predict(self._model, texts, (len(self.dimensions), len(OUTCOMES)), "Scoring clauses")


def open_model(model: Any, labels: Meanings = None) -> PolarityModel | DimensionModel:
    """`model` is a checkpoint's path or name, or a fitted model."""
    if not (hasattr(model, "classes_") or hasattr(model, "dimensions_")):
        model = load_any(model)
    if not (isinstance(model, TrainedAspectModel) or hasattr(model, "dimensions_")):
        return PolarityModel(model, labels)
    if labels:
        raise KerasentiError("A dimension-aware model knows its polarities. Leave out --labels.")
    return DimensionModel(model)


def _predict(model: Any, texts: Sequence[str], shape: tuple[int, ...], title: str) -> np.ndarray:
    """The model's output for each text, computed once for each distinct one."""
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    distinct, outputs = list(places), np.empty((len(places), *shape))
    with progress.bar(title, len(distinct)) as advance:
        for start in range(0, len(distinct), _CHUNK):
            chunk = distinct[start : start + _CHUNK]
            outputs[start : start + _CHUNK] = model.predict_proba(chunk)
            advance(len(chunk))
    return outputs[[places[text] for text in texts]]

"""Trains the dimension-aware model: for each dimension, whether a text mentions it and with what polarity."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from kerasenti.datasets import Classes
from kerasenti.runtime import inputs
from kerasenti.runtime.evaluation import outcomes
from kerasenti.runtime.trained import OUTCOMES, TrainedAspectModel
from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import repeat_hashes
from kerasenti.training.dispatch import fit_one
from kerasenti.training.job import Job, Rows
from kerasenti.training.loading import load_any
from kerasenti.training.models import find

_MODELS = ("bert-bigru", "bert-bilstm")
_MAX_DIMENSIONS = 200
# Most opinions have one polarity. So each polarity's probability is divided by this power of its frequency.
_POWER_BY_CLASS_WEIGHT = {"none": 0.0, "auto": 0.5, "balanced": 1.0}


class AspectClassifier:
    """BERT with an attention and a detector for each product dimension.

    Args:
        model: "bert-bigru" or "bert-bilstm".
        settings: That model's settings. Unless `class_weight` is "none", rare polarities are favoured.

    Example:
        model = AspectClassifier(epochs=6).fit(
            ["屏幕很好但电池太差", "屏幕很好但电池太差"], ["screen", "battery"], ["positive", "negative"]
        )
        model.predict_proba(["电池不耐用"])  # (texts, dimensions, outcomes)
    """

    trained_: TrainedAspectModel

    def __init__(self, model: str = "bert-bigru", **settings: Any) -> None:
        self.model, self._settings = model, settings

    def fit(self, texts: Iterable[str], dimensions: Iterable[str], labels: Iterable[Any]) -> Self:
        """One opinion per row. A text may have several rows, and a row with no dimension has no opinion."""
        model = find(self.model)
        if model.name not in _MODELS:
            raise KerasentiError(
                f"A dimension-aware model is bert-bigru or bert-bilstm; received {model.name!r}."
            )
        values = model.resolve(self._settings)
        texts, labels = inputs.labelled(texts, labels)
        named = [name.strip() for name in inputs.texts(dimensions)]
        distinct = sorted(set(named) - {""})
        if len(named) != len(texts) or not 0 < len(distinct) <= _MAX_DIMENSIONS:
            raise KerasentiError(f"Give each row a dimension, from 1 to {_MAX_DIMENSIONS} distinct ones.")

        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        votes = np.zeros((len(places), len(distinct), len(OUTCOMES)))
        for text, name, outcome in zip(texts, named, outcomes(labels), strict=True):
            if name:
                votes[places[text], distinct.index(name), outcome] += 1
        counts = votes.sum(axis=(0, 1))[1:]
        factors = np.where(
            counts > 0, np.maximum(counts, 1) ** -_POWER_BY_CLASS_WEIGHT[values["class_weight"]], 0
        )

        rows = Rows(list(places), votes.argmax(axis=-1))
        job = Job(model, model.typed(values), values, Classes.of(range(len(OUTCOMES))), rows)
        fit = fit_one(job.changed(class_weight="none"))
        record = values, sorted(self._settings), fit.facts, fit.history, np.unique(repeat_hashes(places))
        return self._holding(
            TrainedAspectModel(model.name, "aspects", fit.predictor, *record, distinct, factors)
        )

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """`(texts, dimensions, 4)`: the probabilities of not mentioned, negative, neutral and positive."""
        return self.trained_.predict_proba(texts)

    def save(self, path: str | os.PathLike[str]) -> None:
        self.trained_.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        trained = load_any(path)
        if not isinstance(trained, TrainedAspectModel):
            raise KerasentiError(
                f"{path} is not a dimension-aware model. Open it with SentimentClassifier.load."
            )
        return cls(trained.name, **{name: trained.settings[name] for name in trained.given})._holding(trained)

    def _holding(self, trained: TrainedAspectModel) -> Self:
        self.trained_, self.settings_, self.dimensions_ = trained, trained.settings, trained.dimensions
        return self

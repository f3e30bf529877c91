"""The dimension-aware model: for each dimension, whether a text mentions it and with what polarity."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.classifier import SentimentClassifier
from kerasenti.runtime import checkpoint, inputs
from kerasenti.settings import model_name, preset, resolve
from kerasenti.support.errors import KerasentiError
from kerasenti.training.job import Fitted, Job, Rows

OUTCOMES = ("not mentioned", "negative", "neutral", "positive")

_FAMILY = "aspects"
_MAX_DIMENSIONS = 200


class AspectClassifier:
    """`bert-bigru` or `bert-bilstm` with an attention and a detector per dimension. It takes their settings.

    Opinions are mostly of one polarity, so unless `class_weight` is `none`, each polarity's probability is
    divided by a power of its share of the training opinions: 1/2 for `auto`, and 1 for `balanced`.
    """

    def __init__(self, model: str = "bert-bigru", **settings: Any) -> None:
        self.model, self._settings = model, settings

    def fit(self, texts: Iterable[str], dimensions: Iterable[str], labels: Iterable[Any]) -> Self:
        """One opinion per row. A text may come in several, and one with an empty dimension has no opinion."""
        if preset(self.model)["family"] != "bert":
            raise KerasentiError(
                f"A dimension-aware model is bert-bigru or bert-bilstm; received {self.model!r}."
            )
        from kerasenti.training.bert_network import BertNetwork

        self.settings_ = resolve(self.model, self._settings)
        texts, labels = inputs.labelled(texts, labels)
        named = [name.strip() for name in inputs.texts(dimensions)]
        self.dimensions_ = sorted(set(named) - {""})
        if len(named) != len(texts) or not 0 < len(self.dimensions_) <= _MAX_DIMENSIONS:
            raise KerasentiError(f"Give each row a dimension, from 1 to {_MAX_DIMENSIONS} distinct ones.")
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        votes = np.zeros((len(places), len(self.dimensions_), len(OUTCOMES)))
        for text, name, outcome in zip(texts, named, outcomes(labels), strict=True):
            if name:
                votes[places[text], self.dimensions_.index(name), outcome] += 1
        power = {"none": 0, "auto": 0.5, "balanced": 1}[self.settings_["class_weight"]]
        counts = votes.sum(axis=(0, 1))[1:]
        self._factors = np.where(counts > 0, np.maximum(counts, 1) ** -float(power), 0)
        settings = {**self.settings_, "class_weight": "none"}
        self._fitted: Fitted = BertNetwork.fit(
            Job(model_name(self.model), settings, (0, -1, 0, 1), Rows(list(places), votes.argmax(-1)))
        )
        return self

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """`(texts, dimensions, 4)`: each dimension's probabilities of the `OUTCOMES`."""
        if not (texts := inputs.texts(texts)):
            return np.empty((0, len(self.dimensions_), len(OUTCOMES)))
        raw = self._fitted.probabilities(texts).astype(np.float64)
        polar = (raw[..., 1:] + 1e-30) * self._factors
        raw[..., 1:] = polar / polar.sum(axis=-1, keepdims=True) * raw[..., 1:].sum(axis=-1, keepdims=True)
        return raw

    def save(self, path: str | os.PathLike[str]) -> None:
        description = {
            "model": self.model,
            "family": _FAMILY,
            "dimensions": self.dimensions_,
            "polarity_factors": self._factors.tolist(),
            "settings": self.settings_,
            "facts": self._fitted.facts,
        }
        checkpoint.save(Path(path), description, self._fitted.save)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        from kerasenti.training.bert_network import BertNetwork

        folder, saved = checkpoint.open_checked(Path(path), [_FAMILY])
        model = cls(saved["model"], **saved["settings"])
        model.settings_, model.dimensions_ = saved["settings"], saved["dimensions"]
        model._factors = np.array(saved["polarity_factors"])
        model._fitted = BertNetwork.load(folder, saved["settings"], saved["facts"])
        return model


def outcomes(labels: list[Any]) -> np.ndarray:
    """Each label's place in `OUTCOMES`."""
    classes = sorted(set(labels))
    names = inputs.class_names(classes)
    if strange := set(names) - set(OUTCOMES[1:]):
        raise KerasentiError(f"An opinion must be negative, neutral or positive; received {strange.pop()!r}.")
    return inputs.numbered(names, OUTCOMES)[inputs.numbered(labels, classes)]


def load_checkpoint(path: str | os.PathLike[str]) -> AspectClassifier | SentimentClassifier:
    """Whichever kind of model the checkpoint holds."""
    return (AspectClassifier if checkpoint.family(Path(path)) == _FAMILY else SentimentClassifier).load(path)

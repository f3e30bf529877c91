"""The estimator: any model behind one scikit-learn interface."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from kerasenti.runtime import checkpoint, inputs
from kerasenti.runtime.explanation import Explanation, explain
from kerasenti.settings import DEFAULT_MODEL, Builder, model_name, preset, resolve
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.training.families import FAMILIES, family
from kerasenti.training.job import Fitted, Job, Rows

_CHUNK = 16_384


class SentimentClassifier(ClassifierMixin, BaseEstimator):
    """Learns labels from raw text.

    `model` is a name from `kerasenti models`, or a builder function of your own. Other keywords are
    that model's settings, which `kerasenti models NAME` lists.

    After `fit`: `classes_` (sorted), `settings_` (every setting), `history_` (a record per epoch),
    `facts_` (the sizes really used) and, for a network, `network_`.
    """

    def __init__(self, model: str | Builder = DEFAULT_MODEL, **settings: Any) -> None:
        self.model = model
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"model": self.model, **self._settings}

    def set_params(self, **params: Any) -> Self:
        self.model = params.pop("model", self.model)
        self._settings = {**self._settings, **params}
        return self

    def fit(
        self,
        texts: Iterable[str],
        labels: Iterable[Any],
        *,
        test: tuple[Iterable[str], Iterable[Any]] | None = None,
    ) -> Self:
        """Fit from scratch.

        `test` rows get a curve in `history_` and scores in `test_probabilities_`, and are kept out of any
        `unlabelled` text. Nothing is learned or chosen from them.
        """
        settings = resolve(self.model, self._settings)
        texts, labels = inputs.labelled(texts, labels)
        long_enough = np.flatnonzero([len(text.strip()) >= settings["min_length"] for text in texts])
        classes = inputs.classes(labels)
        train = Rows(texts, inputs.numbered(labels, classes)).take(long_enough)
        if len(long_enough) < len(texts):
            progress.say(f"Left out {len(texts) - len(long_enough):,} training rows shorter than min_length.")
            if len(set(train.targets)) < len(classes):
                raise KerasentiError(
                    f"min_length = {settings['min_length']} leaves a class with no rows. Lower it."
                )
        watched = None
        if test is not None:
            test_texts, test_labels = inputs.labelled(*test)
            watched = Rows(test_texts, inputs.numbered(test_labels, classes))
        model = self.model if callable(self.model) else model_name(self.model)
        job = Job(model, settings, inputs.polarities(classes), train, test=watched)
        self._family = preset(model)["family"]
        self.fitted_ = family(self._family).fit(job)
        self.classes_, self.settings_, self.history_ = classes, settings, list(self.fitted_.history)
        self.test_probabilities_ = self.fitted_.test_probabilities(job) if watched else None
        return self

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """A row per text and a column per class, in the order of `classes_`."""
        fitted, texts = self._fitted(), inputs.texts(texts)
        chunks = [
            fitted.probabilities(texts[start : start + _CHUNK]) for start in range(0, len(texts), _CHUNK)
        ]
        return np.concatenate([np.empty((0, len(self.classes_))), *chunks])

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        best = self.predict_proba(texts).argmax(axis=1)
        return self.classes_[best]

    def explain(self, text: str) -> Explanation:
        """Each word's lexicon weight and attention, and how the score moves without it."""
        return explain(self._fitted(), self.classes_.tolist(), inputs.texts([text])[0])

    @property
    def facts_(self) -> dict[str, int]:
        return self._fitted().facts

    @property
    def network_(self) -> Any:
        return self._fitted().network  # type: ignore[attr-defined]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint folder, whole or not at all. Only another checkpoint is ever replaced."""
        fitted = self._fitted()
        description = {
            "model": self.model if isinstance(self.model, str) else model_name(self.model),
            "family": self._family,
            "classes": self.classes_.tolist(),
            "settings": self.settings_,
            "given": sorted(self._settings.keys() & self.settings_.keys()),
            "facts": fitted.facts,
            "history": self.history_,
        }

        def write(folder: Path) -> None:
            fitted.save(folder)
            # Better to learn now than at loading that a user's layer cannot be rebuilt.
            if callable(self.model):
                fitted.load(folder, self.settings_, fitted.facts)

        checkpoint.save(Path(path), description, write)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a checkpoint. No network is used, and no code in it is run."""
        folder, saved = checkpoint.open_checked(Path(path), FAMILIES)
        model = cls(saved["model"], **{name: saved["settings"][name] for name in saved["given"]})
        model._family, model.settings_, model.history_ = saved["family"], saved["settings"], saved["history"]
        model.classes_ = np.array(saved["classes"])
        model.fitted_ = family(saved["family"]).load(folder, saved["settings"], saved["facts"])
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __repr__(self) -> str:
        return f"SentimentClassifier({', '.join(f'{k}={v!r}' for k, v in self.get_params().items())})"

    def _fitted(self) -> Fitted:
        if not hasattr(self, "fitted_"):
            raise NotFittedError(
                "This SentimentClassifier is not fitted: call fit, or SentimentClassifier.load."
            )
        return self.fitted_

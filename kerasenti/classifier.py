"""`SentimentClassifier`: any model behind scikit-learn's interface."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from kerasenti.runtime.explanation import Explanation
from kerasenti.runtime.trained import TrainedModel
from kerasenti.settings import DEFAULT_MODEL
from kerasenti.training import network_files, trainer
from kerasenti.training.loading import load_model
from kerasenti.training.models import Builder, find, model_names


class SentimentClassifier(ClassifierMixin, BaseEstimator):
    """Learns labels from raw text.

    Args:
        model: A name from `kerasenti models`, a builder function of your own, or "my_nets.py:build".
        settings: That model's settings, which `kerasenti models NAME` lists. Each is also an attribute, so
            `classifier.dropout = 0.2` changes the next `fit`.

    Attributes:
        classes_: The distinct labels, sorted.
        settings_: Every setting that had an effect.
        history_: A record of the scores after each epoch.
        facts_: What was really used, such as the size of the vocabulary.
        network_: The `keras.Model`, if the model is a single network.

    Example:
        >>> classifier = SentimentClassifier("svm", C=1.0)
        >>> classifier = classifier.fit(["屏幕很好", "电池太差"], ["positive", "negative"])
        >>> classifier.predict(["屏幕很好"]).tolist()
        ['positive']
    """

    trained_: TrainedModel

    def __init__(self, model: str | Builder = DEFAULT_MODEL, **settings: Any) -> None:
        self.model = model
        self.set_params(**settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`model`, and the settings that have been set."""
        return {name: value for name, value in vars(self).items() if "_" not in (name[0], name[-1])}

    def set_params(self, **params: Any) -> Self:
        self.__dict__.update(params)
        return self

    def __getattr__(self, name: str) -> Any:
        """A setting that has not been set reads as its default."""
        model = vars(self).get("model")
        if "_" not in (name[0], name[-1]) and (callable(model) or model in model_names()):
            settings = find(model).settings  # type: ignore[arg-type]
            if name in settings:
                return settings[name].default
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def fit(
        self,
        X: Iterable[str],
        y: Iterable[Any],
        sample_weight: Iterable[float] | None = None,
        *,
        test: trainer.Labelled | None = None,
    ) -> Self:
        """Train from scratch.

        Args:
            X: The texts. Empty ones are left out.
            y: A label for each.
            sample_weight: A weight for each, which multiplies its loss.
            test: Texts and labels that get a curve in `history_`, and scores in `test_probabilities_`. They
                are kept out of any `unlabelled` text. Nothing is learned or chosen from them.
        """
        settings = self.get_params()
        model = settings.pop("model")
        job = trainer.make_job(model, settings, (X, y), sample_weight=sample_weight, test=test)
        trained, self.test_probabilities_ = trainer.run(job, given=settings)
        return self._keep(trained)

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """A row for each text and a column for each class, in the order of `classes_`."""
        return self._trained().predict_proba(X)

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """The most probable label of each text."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, text: str) -> Explanation:
        """Each word's lexicon weight and attention, and how the score changes when it is removed."""
        return self._trained().explain(text)

    @property
    def network_(self) -> Any:
        return network_files.keras_model(self._trained().predictor.network)  # type: ignore[attr-defined]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint folder, whole or not at all. Only another checkpoint is ever replaced."""
        self._trained().save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a checkpoint. Nothing is downloaded, and no code in it is run."""
        return cls.holding(load_model(path))

    @classmethod
    def holding(cls, trained: TrainedModel) -> Self:
        """A fitted classifier around a model that is already trained."""
        given = {name: trained.settings[name] for name in trained.given if not hasattr(cls, name)}
        return cls(**{**given, "model": trained.name})._keep(trained)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __repr__(self) -> str:
        return f"SentimentClassifier({', '.join(f'{k}={v!r}' for k, v in self.get_params().items())})"

    def _keep(self, trained: TrainedModel) -> Self:
        self.trained_, self.classes_ = trained, np.array(trained.classes.values)
        self.settings_, self.history_, self.facts_ = trained.settings, trained.history, trained.facts
        return self

    def _trained(self) -> TrainedModel:
        if not hasattr(self, "trained_"):
            raise NotFittedError(
                "This SentimentClassifier is not fitted: call fit, or SentimentClassifier.load."
            )
        return self.trained_

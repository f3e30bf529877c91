"""What the training of every family is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from kerasenti.datasets import Classes, splits
from kerasenti.runtime.predictor import Predictor
from kerasenti.settings.preparing import RowSettings
from kerasenti.support import progress
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.models import Model

_MAX_IMBALANCE = 3
_MAX_AUTO_WEIGHT = 10
_MIN_VALIDATION_ROWS = 10


@dataclass(frozen=True)
class Rows:
    """Texts, their class numbers, and optionally the user's weight for each row."""

    texts: list[str]
    targets: np.ndarray
    sample_weight: np.ndarray | None = None

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    def take(self, rows: np.ndarray) -> Rows:
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return Rows([self.texts[row] for row in rows.tolist()], self.targets[rows], weights)


@dataclass(frozen=True)
class BlendCorpus:
    """All of a blend's training texts, cut into words once. Its networks' word vectors are trained on them.

    Attributes:
        segmented: The words of each text, in order. `words_of` finds them by the text.
        results: Other work that the networks share.
    """

    segmented: Sequence[list[str]]
    words_of: Mapping[str, list[str]]
    results: dict[Any, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Job[Settings: RowSettings]:
    """One fit.

    Attributes:
        settings: The family's settings.
        values: Every setting that has an effect, the builder's included, by name.
        classes: Targets are indices into `classes.values`.
        test: Rows that are only scored. Nothing may be learned or chosen from them.
        blend_corpus: Is set if the job trains one network of a blend.
        run_name: Tells a study's runs apart, for a callback that writes a log.
        automatic: What the settings that were `auto` have become.
    """

    model: Model
    settings: Settings
    values: Mapping[str, Any]
    classes: Classes
    train: Rows
    validation: Rows | None = None
    test: Rows | None = None
    blend_corpus: BlendCorpus | None = None
    run_name: str = ""
    automatic: Mapping[str, Any] = field(default_factory=dict)

    @property
    def builder_keywords(self) -> dict[str, Any]:
        """The settings that go to the network's builder."""
        return {name: value for name, value in self.values.items() if name in self.model.builder_settings}

    @property
    def parts(self) -> dict[str, Rows]:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: rows for name, rows in parts.items() if rows}

    def changed(self, **settings: Any) -> Self:
        """The same job with other values for some settings."""
        values = {**self.values, **settings}
        return replace(self, values=values, settings=self.model.typed(values))

    def hold_out(self, share: float) -> Self:
        """The job with `share` of its training rows set aside for validation, if that gives enough rows."""
        if not share or self.validation:
            return self
        strata = self.train.targets.reshape(len(self.train.texts), -1).max(axis=1)
        second_largest_class = np.sort(np.bincount(strata, minlength=2))[-2]
        if share * second_largest_class < _MIN_VALIDATION_ROWS:
            progress.say("There are too few rows to validate on, so every epoch is trained.")
            return self
        kept, held = splits.holdout(strata, repeat_groups(self.train.texts), share, self.settings.seed)
        if not len(held):
            return self
        return replace(self, train=self.train.take(kept), validation=self.train.take(held))

    def weights(self, rows: Rows) -> np.ndarray:
        """Each row's weight in the loss: that of its class, times its `sample_weight`.

        The class weights are scaled so that they average 1 over the training rows.
        """
        counts = np.maximum(np.bincount(self.train.targets.ravel(), minlength=len(self.classes.values)), 1)
        outnumbered = counts.max() / counts
        by_class = {
            "auto": np.clip(outnumbered / _MAX_IMBALANCE, 1, _MAX_AUTO_WEIGHT),
            "balanced": outnumbered,
            "none": np.ones(len(counts)),
        }[self.settings.class_weight]
        weights = (by_class * counts.sum() / (by_class @ counts))[rows.targets]
        return weights if rows.sample_weight is None else weights * rows.sample_weight


@dataclass(frozen=True)
class Fit:
    """The outcome of a job.

    Attributes:
        facts: What was really used, such as the size of the vocabulary.
        history: A record for each epoch.
        test_probabilities: Of the job's test rows, if training has already computed them.
    """

    predictor: Predictor
    facts: dict[str, Any] = field(default_factory=dict)
    history: list[dict[str, float]] = field(default_factory=list)
    test_probabilities: np.ndarray | None = None

"""What every family of models is given, and what it gives back."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.datasets import splits
from kerasenti.settings import Builder, Settings
from kerasenti.support import progress
from kerasenti.text import Lexicon, Tokenizer
from kerasenti.text.repeats import repeat_groups

_MAX_IMBALANCE = 3
_MAX_AUTO_WEIGHT = 10
_MIN_VALIDATION_ROWS = 10


@dataclass(frozen=True)
class Rows:
    """Texts and their class numbers."""

    texts: list[str]
    targets: np.ndarray

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows([self.texts[row] for row in rows.tolist()], self.targets[rows])


@dataclass(frozen=True)
class Job:
    """One fit. `polarities` has -1, 0 or 1 per class. Nothing may be learned or chosen from `test`.

    `vector_texts` take the training rows' place in training word vectors, so that a blend's fits share them.
    """

    model: str | Builder
    settings: Settings
    polarities: tuple[int, ...]
    train: Rows
    validation: Rows | None = None
    test: Rows | None = None
    vector_texts: Sequence[str] = ()

    @property
    def parts(self) -> dict[str, Rows]:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: rows for name, rows in parts.items() if rows}

    def hold_out(self, share: float) -> "Job":
        """The job with `share` of its training rows set aside, unless so few would only mislead."""
        if not share:
            return self
        strata = self.train.targets.reshape(len(self.train.texts), -1).max(axis=1)
        if share * np.sort(np.bincount(strata, minlength=2))[-2] < _MIN_VALIDATION_ROWS:
            progress.say("There are too few rows to validate on, so every epoch is trained.")
            return self
        kept, held = splits.holdout(strata, repeat_groups(self.train.texts), share, self.settings["seed"])
        return (
            replace(self, train=self.train.take(kept), validation=self.train.take(held))
            if len(held)
            else self
        )

    def weights(self, rows: Rows) -> np.ndarray:
        """Each row's weight under `class_weight`, scaled so that the training rows average 1."""
        counts = np.maximum(np.bincount(self.train.targets.ravel(), minlength=len(self.polarities)), 1)
        outnumbered = counts.max() / counts
        weights = {
            "auto": np.clip(outnumbered / _MAX_IMBALANCE, 1, _MAX_AUTO_WEIGHT),
            "balanced": outnumbered,
            "none": np.ones(len(counts)),
        }[self.settings["class_weight"]]
        return (weights * counts.sum() / (weights @ counts))[rows.targets]


class Fitted(ABC):
    """A trained model. `facts` are the sizes really used, and `history` has a record per epoch."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    facts: dict[str, int]
    history: Sequence[dict[str, float]] = ()
    tested: np.ndarray | None = None

    @classmethod
    @abstractmethod
    def fit(cls, job: Job) -> Self: ...

    @abstractmethod
    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """A row per text and a column per class."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, settings: Settings, facts: dict[str, int]) -> Self: ...

    def test_probabilities(self, job: Job) -> np.ndarray:
        """`probabilities` of the job's test rows, which a family may already have in `tested`."""
        return self.probabilities(job.parts["test"].texts) if self.tested is None else self.tested

    def effects(self, pieces: list[str], places: Sequence[int]) -> np.ndarray:
        """For each place, the probabilities of the whole text less those without that piece."""
        without = ("".join(pieces[:place] + pieces[place + 1 :]) for place in places)
        scores = [self.probabilities(["".join(pieces)])]
        while chunk := list(islice(without, 256)):
            scores.append(self.probabilities(chunk))
        return scores[0] - np.concatenate(scores[1:])

    def attention(self, text: str) -> np.ndarray | None:
        """The attention on each piece of `tokenizer.cut(text)`, where the model has any."""
        return None


def write_json(path: Path, value: object) -> None:
    path.write_text(
        json.dumps(value, ensure_ascii=False, indent=1, default=repr),
        encoding="utf-8",
        errors="backslashreplace",
    )


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))

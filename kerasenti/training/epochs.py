"""The training loop that every network uses."""

import json
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.backend import Tensor, keras
from kerasenti.runtime.batches import MAX_TOKENS, like_length
from kerasenti.support import progress
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import replacing
from kerasenti.support.metrics import kept_epoch
from kerasenti.support.paths import cache_dir
from kerasenti.training.steps import AdamStep, Adversary

History = list[dict[str, float]]

_SNAPSHOTS = 24
# A small corpus has short epochs, and its validation loss may rise before learning has begun.
_STEPS_BEFORE_STOPPING = 200


class Objective(ABC):
    """What to learn.

    `lengths` are the training rows'; `step_targets` counts targets with a value per token.
    """

    lengths: np.ndarray
    step_targets = 0

    @staticmethod
    @abstractmethod
    def loss(outputs: Tensor, *targets: Tensor) -> Tensor: ...

    @abstractmethod
    def batch(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The network's inputs, and the targets of `loss`."""

    @abstractmethod
    def tally(self, rows: np.ndarray, loss: float, outputs: Tensor) -> dict[str, float]:
        """This batch's share of the epoch's training scores."""

    @abstractmethod
    def evaluate(self) -> dict[str, float]:
        """Scores on rows that are not trained on. A `validation_loss` among them decides when to stop."""


def warm_up_and_decay(warmup: float) -> Callable[[float], float]:
    """BERT's schedule: the rate's factor rises over the share `warmup` of training, then falls to 0."""
    return lambda done: done / warmup if done < warmup else (1 - done) / (1 - warmup)


def resume_file(*identity: object) -> Path:
    """Where a run keeps its state. `identity` must hold everything that decides its result."""
    return cache_dir("resume") / f"{digest(keras.backend.backend(), *identity)}.npz"


def run_epochs(
    network: keras.Model,
    objective: Objective,
    settings: Mapping[str, Any],
    *,
    schedule: Callable[[float], float] = lambda done: 1.0,
    scales: Sequence[float] | None = None,
    adversary: Adversary | None = None,
    max_tokens: int = MAX_TOKENS,
    resume: Path | None = None,
) -> History:
    """Train, and return each epoch's scores.

    The last epoch is kept, or the one with the lowest validation loss if there is one. With `resume`,
    each epoch's state is saved to that file, and a rerun carries on from it with the same results.
    """
    epochs, weights = settings["epochs"], network.trainable_variables
    step = AdamStep(network, objective.loss, scales, objective.step_targets, adversary)
    state = _State(
        [*weights, *(v for v in network.variables if "seed_generator" in v.path), *step.moments], resume
    )
    with progress.bar("Training", epochs - len(state.history)) as advance:
        for epoch in range(len(state.history), epochs):
            patience = settings.get("patience", 1)
            if state.steps >= _STEPS_BEFORE_STOPPING and state.epochs_since_best >= patience:
                break
            rng = np.random.default_rng([settings["seed"], epoch])
            batches = like_length(objective.lengths, settings["batch_size"], rng, max_tokens)
            average = _Average(weights, len(batches), _SNAPSHOTS if settings.get("average_weights") else 1)
            scores: Counter[str] = Counter()
            for number, rows in enumerate(batches):
                state.steps += 1
                rate = settings["learning_rate"] * schedule((epoch + (number + 0.5) / len(batches)) / epochs)
                loss, outputs = step(*objective.batch(rows, rng), rate, state.steps)
                if not math.isfinite(loss):
                    raise KerasentiError(
                        f"The loss became {loss} in epoch {epoch + 1}. Lower the learning_rate."
                    )
                scores.update(objective.tally(rows, loss, outputs))
                average.after_step(number)
                advance(1 / len(batches))
            _assign(weights, average.mean)
            record = {"epoch": epoch + 1, **scores, **objective.evaluate()}
            _assign(weights, average.last)
            progress.say_scores(record)
            state.finish_epoch(record, average.mean)
            if epoch + 1 < epochs:
                state.save()
    _assign(weights, state.best)
    if resume:
        resume.unlink(missing_ok=True)
    return state.history


def _assign(variables: Sequence[Any], values: Sequence[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


class _Average:
    """The mean of the weights at evenly spaced steps of one epoch, with later steps counting for more.

    It is what gets scored and kept, while training goes on from `last`. One snapshot is the last step alone.
    """

    def __init__(self, weights: Sequence[Any], steps: int, snapshots: int) -> None:
        self._weights, self._taken = weights, 0
        self._steps = set(range(steps - 1, -1, -math.ceil(steps / snapshots)))
        self.mean: list[np.ndarray] = []
        self.last: list[np.ndarray] = []

    def after_step(self, number: int) -> None:
        if number in self._steps:
            self._taken += 1
            self.last = [np.asarray(weight.value).copy() for weight in self._weights]
            share = 2 / (self._taken + 1)
            self.mean = [m + share * (w - m) for m, w in zip(self.mean, self.last, strict=False)] or self.last


class _State:
    """What training needs in order to go on: the variables, the history and the weights to keep."""

    def __init__(self, variables: Sequence[Any], file: Path | None) -> None:
        self._variables, self._file = variables, file
        self.history: History = []
        self.best: list[np.ndarray] = []
        self.steps = 0
        if file and file.exists():
            with np.load(file) as saved:
                self.history, self.steps = json.loads(str(saved["progress"]))
                arrays = [saved[f"arr_{number}"] for number in range(len(saved.files) - 1)]
            _assign(variables, arrays[: len(variables)])
            self.best = arrays[len(variables) :]
            progress.say(f"Resuming after epoch {len(self.history)}.")

    @property
    def epochs_since_best(self) -> int:
        return len(self.history) - kept_epoch(self.history)

    def finish_epoch(self, record: dict[str, float], weights: list[np.ndarray]) -> None:
        self.history.append(record)
        if self.epochs_since_best == 0:
            self.best = weights

    def save(self) -> None:
        if self._file:
            with replacing(self._file) as scratch:
                arrays = [*(np.asarray(variable.value) for variable in self._variables), *self.best]
                np.savez(scratch, *arrays, progress=json.dumps([self.history, self.steps]))

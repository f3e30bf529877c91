"""The training loop that every network uses."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti import progress
from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops
from kerasenti.engine.batches import MAX_TOKENS, Sequences, like_length, pad_like
from kerasenti.engine.inference import as_classes, probabilities
from kerasenti.engine.steps import AdamStep, Forward
from kerasenti.errors import KerasentiError
from kerasenti.files import replacing
from kerasenti.metrics import log_loss

History = list[dict[str, float]]

_SNAPSHOTS = 24


@dataclass(frozen=True)
class Examples:
    """Rows with their class numbers and weights. Several outputs a row make both two-dimensional."""

    data: Sequences
    targets: np.ndarray
    weights: np.ndarray


def cross_entropy(outputs: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    if outputs.shape[-1] == 1:
        losses = ops.binary_crossentropy(ops.expand_dims(ops.cast(targets, "float32"), -1), outputs)[..., 0]
    else:
        losses = ops.categorical_crossentropy(ops.one_hot(targets, outputs.shape[-1]), outputs)
    return ops.sum(losses * weights)


def warm_up_and_decay(warmup: float) -> Callable[[float], float]:
    """BERT's schedule: the rate's factor rises over the share `warmup` of training, then falls to 0."""
    return lambda done: done / warmup if done < warmup else (1 - done) / (1 - warmup)


def train(
    network: keras.Model,
    forward: Forward,
    parts: Mapping[str, Examples],
    settings: Mapping[str, Any],
    *,
    schedule: Callable[[float], float] = lambda done: 1.0,
    scales: Sequence[float] | None = None,
    max_tokens: int = MAX_TOKENS,
    resume: Path | None = None,
) -> History:
    """Train on `parts["train"]`, and return each epoch's loss and accuracy on every part.

    With a "validation" part, training stops early and the epoch with the lowest validation loss is
    kept. A "test" part is only recorded. With `resume`, each epoch's state is saved to that file, and
    a rerun carries on from it with the same results.
    """
    examples, epochs, size = parts["train"], settings["epochs"], settings["batch_size"]
    weights, step = network.trainable_variables, AdamStep(network, cross_entropy, scales)
    state = _State(
        [*weights, *(v for v in network.variables if "seed_generator" in v.path), *step.moments], resume
    )
    with progress.bar("Training", epochs - len(state.history)) as advance:
        while len(state.history) < epochs and state.epochs_since_best < settings["patience"]:
            epoch = len(state.history)
            batches = like_length(
                examples.data.lengths, size, np.random.default_rng([settings["seed"], epoch]), max_tokens
            )
            average = _Average(weights, len(batches), _SNAPSHOTS if settings.get("average_weights") else 1)
            total, hits = 0.0, 0.0
            for number, rows in enumerate(batches):
                state.steps += 1
                rate = settings["learning_rate"] * schedule((epoch + (number + 0.5) / len(batches)) / epochs)
                inputs = examples.data.pad(rows, fixed_shapes=not ON_TENSORFLOW)
                # Dividing by the full size gives a row the same say in a short batch as in any other.
                targets = [
                    examples.targets[rows].astype(np.int32),
                    (examples.weights[rows] / size).astype(np.float32),
                ]
                loss, outputs = step(
                    inputs, [pad_like(array, inputs[0]) for array in targets], rate, state.steps
                )
                if not math.isfinite(loss):
                    raise KerasentiError(
                        f"The loss became {loss} in epoch {epoch + 1}. Lower the learning_rate."
                    )
                total += loss * size
                hits += (as_classes(np.asarray(outputs)[: len(rows)]).argmax(-1) == targets[0]).sum()
                average.after_step(number)
                advance(1 / len(batches))
            record = {
                "epoch": epoch + 1,
                "train_loss": float(total / examples.weights.sum()),
                "train_accuracy": float(hits / examples.targets.size),
            }
            _assign(weights, average.mean)
            for name in sorted(parts.keys() - {"train"}, reverse=True):
                predicted = probabilities(forward, parts[name].data, min(max_tokens, MAX_TOKENS // 2))
                record[f"{name}_loss"] = log_loss(parts[name].targets, predicted, parts[name].weights)
                record[f"{name}_accuracy"] = float((predicted.argmax(-1) == parts[name].targets).mean())
            _assign(weights, average.last)
            progress.say(", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in record.items()))
            state.finish_epoch(record, average.mean)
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
        losses = [record["validation_loss"] for record in self.history if "validation_loss" in record]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0

    def finish_epoch(self, record: dict[str, float], weights: list[np.ndarray]) -> None:
        self.history.append(record)
        if self.epochs_since_best == 0:
            self.best = weights
        if self._file:
            with replacing(self._file) as scratch:
                arrays = [*(np.asarray(variable.value) for variable in self._variables), *self.best]
                np.savez(scratch, *arrays, progress=json.dumps([self.history, self.steps]))

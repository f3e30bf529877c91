"""The callbacks of training: weight averaging, early stopping, the test curve and progress."""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from kerasenti.backend import keras
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.metrics import log_loss

History = list[dict[str, float]]

_SNAPSHOTS = 24
_CLOSEST_SNAPSHOTS = 4  # Steps. Closer ones cost time, and hardly differ.
# A small corpus has short epochs, and its validation loss may rise before learning has begun.
_STEPS_BEFORE_STOPPING = 200


def values_of(variables: Sequence[Any]) -> list[np.ndarray]:
    return [np.asarray(variable.value).copy() for variable in variables]


def assign(variables: Sequence[Any], values: Sequence[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


class StatefulCallback(keras.callbacks.Callback):
    """A callback that `Resume` can save: `remembered` names its attributes that last between epochs."""

    remembered: tuple[str, ...] = ()


class WeightAveraging(StatefulCallback):
    """Ends each epoch with the mean of the weights at evenly spaced steps, later steps counting for more.

    The mean is what gets validated, saved and kept. The next epoch goes on from the last step's weights.
    """

    remembered = ("last",)

    def __init__(self) -> None:
        super().__init__()
        self.last: list[np.ndarray] = []
        self._sum: list[np.ndarray] = []
        self._snapshots = 0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self.last:
            assign(self.model.trainable_variables, self.last)
        self._snapshots = 0

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        steps_left = self.params["steps"] - 1 - batch
        if steps_left % max(_CLOSEST_SNAPSHOTS, math.ceil(self.params["steps"] / _SNAPSHOTS)):
            return
        variables = self.model.trainable_variables
        self._snapshots += 1
        if self._snapshots == 1:
            self._sum = values_of(variables)
        else:
            for total, variable in zip(self._sum, variables, strict=True):
                total += self._snapshots * np.asarray(variable.value)
        if steps_left == 0:
            self.last = values_of(variables)
            total_weight = self._snapshots * (self._snapshots + 1) / 2
            assign(variables, [total / total_weight for total in self._sum])


class KeepBestEpoch(StatefulCallback):
    """Early stopping. Ends with all the weights of the epoch that had the lowest validation loss.

    Args:
        patience: Epochs without a lower validation loss before stopping. With None, it never stops.
    """

    remembered = ("lowest_loss", "best_epoch", "best_weights")

    def __init__(self, patience: int | None) -> None:
        super().__init__()
        self._patience = patience
        self.lowest_loss, self.best_epoch = math.inf, 0
        self.best_weights: list[np.ndarray] = []

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if logs["val_loss"] < self.lowest_loss:
            self.lowest_loss, self.best_epoch = logs["val_loss"], epoch
            self.best_weights = self.model.get_weights()
        warmed_up = (epoch + 1) * self.params["steps"] >= _STEPS_BEFORE_STOPPING
        if self._patience and warmed_up and epoch - self.best_epoch >= self._patience:
            self.model.stop_training = True

    def on_train_end(self, logs: Any = None) -> None:
        if self.best_weights:
            self.model.set_weights(self.best_weights)


class TestCurve(keras.callbacks.Callback):
    """Scores the test rows. It alone has them, and it writes nothing to `logs`, which others read.

    Args:
        predict: Gives the test rows' class probabilities under the present weights.
        targets: Their class numbers.
    """

    __test__ = False  # Not a test, whatever pytest makes of the name.

    def __init__(self, predict: Callable[[], np.ndarray], targets: np.ndarray) -> None:
        super().__init__()
        self._predict, self._targets = predict, targets
        self._by_weights: dict[tuple[int, ...], np.ndarray] = {}
        self.scores: dict[str, float] = {}

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        predicted = self.probabilities()
        self.scores = {
            "test_loss": log_loss(self._targets, predicted),
            "test_accuracy": float((predicted.argmax(axis=-1) == self._targets).mean()),
        }

    def probabilities(self) -> np.ndarray:
        """Under the present weights. Those of an earlier epoch, once restored, are not scored again."""
        checksums = tuple(zlib.crc32(np.ascontiguousarray(weight.value)) for weight in self.model.weights)
        if checksums not in self._by_weights:
            self._by_weights[checksums] = self._predict()
        return self._by_weights[checksums]


class Progress(StatefulCallback):
    """Advances a progress bar, and records and prints each epoch's scores.

    Args:
        advance: Moves the bar on by a number of epochs.
        more_scores: Gives scores to record that are not in Keras's `logs`.
    """

    remembered = ("history",)

    def __init__(
        self, advance: Callable[[float], None], more_scores: Callable[[], Mapping[str, float]]
    ) -> None:
        super().__init__()
        self._advance, self._more_scores = advance, more_scores
        self.history: History = []

    def on_train_begin(self, logs: Any = None) -> None:
        if self.history:
            self._advance(len(self.history))

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if not math.isfinite(logs["loss"]):
            raise KerasentiError(
                f"The loss became {logs['loss']} in epoch {len(self.history) + 1}. Lower the learning_rate."
            )
        self._advance(1 / self.params["steps"])

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        record: dict[str, float] = {"epoch": epoch + 1}
        for name in sorted(logs, key=lambda name: (name.startswith("val_"), not name.endswith("loss"))):
            if np.ndim(logs[name]) == 0:
                part = "validation" if name.startswith("val_") else "train"
                record[f"{part}_{name.removeprefix('val_')}"] = float(logs[name])
        record.update(self._more_scores())
        self.history.append(record)
        progress.say_scores(record)

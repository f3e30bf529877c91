"""The settings `schedule` and `warmup`."""

import math
from typing import Any

from kerasenti.backend import keras


def rate_factor(schedule: str, warmup: float, done: float) -> float:
    """What the learning rate is multiplied by, when the share `done` of training is over."""
    if done < warmup:
        return done / warmup
    after_warmup = (done - warmup) / (1 - warmup)
    if schedule == "linear":
        return 1 - after_warmup
    if schedule == "cosine":
        return (1 + math.cos(math.pi * after_warmup)) / 2
    return 1.0


class RateSchedule(keras.callbacks.Callback):
    """Sets the learning rate before each step.

    Between epochs the optimizer has its base rate, so `ReduceLROnPlateau` and `LearningRateScheduler`
    can change that. They could not change a Keras `LearningRateSchedule`.
    """

    def __init__(self, schedule: str, warmup: float) -> None:
        super().__init__()
        self._schedule, self._warmup = schedule, warmup
        self._epoch, self._base_rate = 0, 0.0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._epoch = epoch

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        optimizer = self.model.optimizer
        if batch == 0:
            self._base_rate = float(optimizer.learning_rate.numpy())
        done = (self._epoch + (batch + 0.5) / self.params["steps"]) / self.params["epochs"]
        optimizer.learning_rate = self._base_rate * rate_factor(self._schedule, self._warmup, done)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.model.optimizer.learning_rate = self._base_rate

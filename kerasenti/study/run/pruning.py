"""Stops a trial whose network lags behind the earlier trials."""

from typing import Any, Self

from optuna import TrialPruned

from kerasenti.backend import keras
from kerasenti.study.run.description import Trial
from kerasenti.study.run.optimiser import optuna_study

__all__ = ["Pruning", "TrialPruned"]


class Pruning(keras.callbacks.Callback):
    """Adds each epoch's validation accuracy to `curve`, and raises `TrialPruned` if Optuna says to stop."""

    def __init__(self, earlier: list[Trial], curve: list[float], epochs: int) -> None:
        super().__init__()
        self._trial = optuna_study(earlier).ask()
        self._curve, self._epochs = curve, epochs

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Training copies its callbacks, but the curve must reach the trial."""
        return self

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        self._curve.append(round(float(logs["val_accuracy"]), 6))
        self._trial.report(self._curve[-1], len(self._curve))
        if len(self._curve) < self._epochs and self._trial.should_prune():
            raise TrialPruned

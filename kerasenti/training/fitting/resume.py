"""Lets an interrupted run carry on from its last finished epoch, with the same results."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.backend import keras
from kerasenti.support import progress
from kerasenti.support.digests import digest
from kerasenti.support.files import replacing
from kerasenti.support.paths import cache_dir
from kerasenti.training.fitting.callbacks import StatefulCallback, assign, values_of


def resume_file(*identity: object) -> Path:
    """Where a run keeps its state. `identity` must hold everything that decides its result."""
    return cache_dir("resume") / f"{digest('fit', keras.backend.backend(), *identity)}.npz"


class Resume(keras.callbacks.Callback):
    """Saves the state of training to `file` after each epoch, and deletes it at the end.

    Keras's `BackupAndRestore` would lose the state of the other callbacks, and of dropout.
    """

    def __init__(self, file: Path, callbacks: Sequence[keras.callbacks.Callback]) -> None:
        super().__init__()
        self._file = file
        self._attributes = [
            (callback, name)
            for callback in callbacks
            if isinstance(callback, StatefulCallback)
            for name in callback.remembered
        ]

    def restore(self, model: keras.Model) -> int:
        """Load any saved state into the compiled model and the callbacks. Returns the epochs finished."""
        if not self._file.exists():
            return 0
        with np.load(self._file) as saved:
            epochs, variables, remembered = json.loads(
                str(saved["state"]),
                object_hook=lambda item: saved[item["array"]] if "array" in item else item,
            )
        assign(_changing_variables(model), variables)
        for (callback, name), value in zip(self._attributes, remembered, strict=True):
            setattr(callback, name, value)
        progress.say(f"Resuming after epoch {epochs}.")
        return epochs

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if epoch + 1 == self.params["epochs"] or self.model.stop_training:
            return
        arrays: dict[str, Any] = {}

        def set_aside(array: np.ndarray) -> dict[str, str]:
            name = f"array_{len(arrays)}"
            arrays[name] = array
            return {"array": name}

        remembered = [getattr(callback, name) for callback, name in self._attributes]
        state = json.dumps(
            [epoch + 1, values_of(_changing_variables(self.model)), remembered], default=set_aside
        )
        with replacing(self._file) as scratch:
            np.savez(scratch, state=state, **arrays)

    def on_train_end(self, logs: Any = None) -> None:
        self._file.unlink(missing_ok=True)


def _changing_variables(model: keras.Model) -> list[Any]:
    """All but the weights of frozen layers, which may be most of BERT."""
    frozen = {id(weight) for layer in model.layers if not layer.trainable for weight in layer.weights}
    return [
        variable for variable in model.variables if id(variable) not in frozen
    ] + model.optimizer.variables

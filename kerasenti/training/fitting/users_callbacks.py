"""The setting `callbacks`."""

from collections.abc import Sequence
from pathlib import Path

from kerasenti.backend import keras
from kerasenti.settings.keras_objects import Blueprint
from kerasenti.support.errors import KerasentiError


def make_callbacks(
    blueprints: Sequence[Blueprint], run_name: str, has_validation: bool
) -> list[keras.callbacks.Callback]:
    """Fresh copies. In a study each run has a name, and what a callback writes goes to a folder of it."""
    callbacks = [blueprint.make() for blueprint in blueprints]
    for callback in callbacks:
        watches_scores = not isinstance(callback, keras.callbacks.ModelCheckpoint) or callback.save_best_only
        if watches_scores and getattr(callback, "monitor", "").startswith("val_") and not has_validation:
            raise KerasentiError(
                f"{type(callback).__name__} monitors {callback.monitor}, but there are no validation rows. "
                'Set validation to a share that holds 10 rows of each class or more, or use monitor="loss".'
            )
        if isinstance(callback, keras.callbacks.TensorBoard):
            callback.log_dir = str(Path(callback.log_dir, run_name))
        elif isinstance(callback, keras.callbacks.BackupAndRestore) and run_name:
            callbacks[callbacks.index(callback)] = keras.callbacks.BackupAndRestore(
                str(Path(callback.backup_dir, run_name)), save_freq=callback.save_freq
            )
        elif isinstance(callback, keras.callbacks.CSVLogger):
            callback.filename = _in_folder_of_run(callback.filename, run_name)
            Path(callback.filename).parent.mkdir(parents=True, exist_ok=True)
        elif isinstance(callback, keras.callbacks.ModelCheckpoint):
            callback.filepath = _in_folder_of_run(callback.filepath, run_name)
    return callbacks


def _in_folder_of_run(file: str, run_name: str) -> str:
    return str(Path(file).parent / run_name / Path(file).name)

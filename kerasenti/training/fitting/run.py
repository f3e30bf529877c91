"""The one call of Keras's `fit`, for classifiers and for pretraining."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kerasenti.backend import explicit_masks, keras
from kerasenti.support import progress
from kerasenti.training.fitting.callbacks import History, Progress
from kerasenti.training.fitting.feeding import Batches
from kerasenti.training.fitting.resume import Resume


def run_fit(
    model: keras.Model,
    train: Batches,
    epochs: int,
    *,
    validation: Batches | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    users_callbacks: Sequence[keras.callbacks.Callback] = (),
    more_scores: Callable[[], Mapping[str, float]] = dict,
    resume: Path | None = None,
) -> History:
    """Train a compiled model, and return each epoch's scores.

    Args:
        model: The compiled model.
        train: The training batches.
        epochs: The most epochs to train.
        validation: Batches that give `val_loss` and the like after each epoch.
        callbacks: Our own callbacks.
        users_callbacks: These run last, so they have the last word on the weights.
        more_scores: Gives further scores for the history after each epoch.
        resume: A file for each epoch's state. A rerun carries on from it, unless there are
            `users_callbacks`, whose state cannot be saved.
    """
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_variables)
    with progress.bar("Training", epochs) as advance, explicit_masks():
        recorder = Progress(advance, more_scores)
        callbacks, first_epoch = [*callbacks, recorder, *users_callbacks], 0
        if resume and not users_callbacks:
            saver = Resume(resume, callbacks)
            first_epoch = saver.restore(model)
            callbacks.append(saver)
        model.fit(
            train.for_keras(model, first_epoch),
            steps_per_epoch=train.steps,
            epochs=epochs,
            initial_epoch=first_epoch,
            validation_data=validation.for_keras(model) if validation else None,
            validation_steps=validation.steps if validation else None,
            callbacks=callbacks,
            shuffle=False,
            verbose=0,
        )
    return recorder.history

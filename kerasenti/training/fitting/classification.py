"""Trains a classifier: compile it, choose its callbacks, and call `fit`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, keras
from kerasenti.layers.fast import accelerated
from kerasenti.networks.inference import BATCH_TOKENS, Forward, probabilities
from kerasenti.runtime.batches import MAX_TOKENS, Sequences, pad_like
from kerasenti.settings.fitting import FitSettings
from kerasenti.training.fitting.adversarial import AdversarialTrainer
from kerasenti.training.fitting.callbacks import History, KeepBestEpoch, TestCurve, WeightAveraging
from kerasenti.training.fitting.compiling import Encoder, compile_trainer, refuse_void
from kerasenti.training.fitting.feeding import Batch, Batches
from kerasenti.training.fitting.hardware import hardware_facts
from kerasenti.training.fitting.run import run_fit
from kerasenti.training.fitting.trainer import Trainer
from kerasenti.training.fitting.users_callbacks import make_callbacks

_SCORING_ROWS = 512


@dataclass(frozen=True)
class Examples:
    """Rows with their class numbers and weights. With several outputs per row, both are two-dimensional."""

    data: Sequences
    targets: np.ndarray
    weights: np.ndarray

    def batch(self, network: keras.Model, rows: np.ndarray, rng: Any = None) -> Batch:
        arrays = self.data.pad(rows, fixed_shapes=not ON_TENSORFLOW)
        return (
            tuple(np.asarray(array, spec.dtype) for array, spec in zip(arrays, network.inputs, strict=False)),
            pad_like(self.targets[rows].astype(np.int32), arrays[0]),
            pad_like(self.weights[rows].astype(np.float32), arrays[0]),
        )


@dataclass(frozen=True)
class Outcome:
    """What a fit gives besides the network's weights.

    Attributes:
        history: Each epoch's scores.
        facts: The device and the precision, and `epochs` if the user's `EarlyStopping` chose the epoch.
        tested: The test rows' probabilities under the kept weights.
    """

    history: History
    facts: dict[str, Any]
    tested: np.ndarray | None


def fit_classifier(
    network: keras.Model,
    parts: Mapping[str, Examples],
    settings: FitSettings,
    *,
    seed: int = 0,
    chosen: Collection[str] = (),
    run_name: str = "",
    word_vectors: Any = None,
    encoder: Encoder | None = None,
    max_tokens: int = MAX_TOKENS,
    resume: Path | None = None,
) -> Outcome:
    """Train `network` in place.

    Args:
        network: A plain network. Its fast twin is what runs.
        parts: The "train" rows, and perhaps "validation" and "test" rows. Test rows are only scored.
        settings: How to train.
        seed: Decides the batches.
        chosen: The settings that the user chose. One that can have no effect is refused.
        run_name: The folder for what the user's callbacks write.
        word_vectors: The variable that adversarial training perturbs. With None it perturbs the input.
        encoder: Variables with a learning rate of their own.
        max_tokens: The most tokens in a batch.
        resume: A file from which an interrupted run carries on.
    """
    facts: dict[str, Any] = hardware_facts(settings.precision)
    fast, scoring_tokens = accelerated(network, facts["precision"]), min(max_tokens, BATCH_TOKENS)
    if settings.adversarial:
        trainer = AdversarialTrainer(fast, network, settings.batch_size, settings.adversarial, word_vectors)
    else:
        trainer = Trainer(fast, network, settings.batch_size)
    callbacks = compile_trainer(trainer, network, settings, chosen, encoder)

    users_callbacks = make_callbacks(settings.callbacks, run_name, "validation" in parts)
    stoppers = [each for each in users_callbacks if isinstance(each, keras.callbacks.EarlyStopping)]
    if stoppers:
        refuse_void(["patience"], chosen, "the EarlyStopping callback decides when to stop")
    if settings.average_weights:
        callbacks.append(WeightAveraging())
    validation = curve = None
    if held := parts.get("validation"):
        validation = Batches(
            held.data.padded_lengths, partial(held.batch, fast), _SCORING_ROWS, scoring_tokens
        )
        callbacks.append(KeepBestEpoch(None if stoppers else settings.patience))
    if test := parts.get("test"):
        curve = TestCurve(partial(probabilities, Forward(fast), test.data, scoring_tokens), test.targets)
        callbacks.append(curve)

    train = parts["train"]
    history = run_fit(
        trainer,
        Batches(train.data.padded_lengths, partial(train.batch, fast), settings.batch_size, max_tokens, seed),
        settings.epochs,
        validation=validation,
        callbacks=callbacks,
        users_callbacks=users_callbacks,
        more_scores=lambda: curve.scores if curve else {},
        resume=resume,
    )
    for stopper in stoppers:
        if stopper.restore_best_weights and stopper.best_weights is not None:
            facts["epochs"] = stopper.best_epoch + 1
    return Outcome(history, facts, curve.probabilities() if curve else None)

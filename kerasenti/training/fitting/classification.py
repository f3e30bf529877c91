"""Trains a classifier: compile it, choose its callbacks, and call `fit`."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields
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
from kerasenti.training.fitting.reuse import Compiled, Design, borrowed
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

    def batches(self, network: keras.Model, size: int, max_tokens: int, seed: int | None = None) -> Batches:
        dtypes = [spec.dtype for spec in network.inputs]

        def make(rows: np.ndarray, rng: Any) -> Batch:
            arrays = self.data.pad(rows, fixed_shapes=not ON_TENSORFLOW)
            return (
                tuple(map(np.asarray, arrays, dtypes, strict=False)),  # A network may take no mask.
                pad_like(self.targets[rows].astype(np.int32), arrays[0]),
                pad_like(self.weights[rows].astype(np.float32), arrays[0]),
            )

        return Batches(self.data.padded_lengths, make, size, max_tokens, seed)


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
    design: Design | None = None,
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
        design: Lets a network of the same design that is already compiled do the training.
    """
    facts: dict[str, Any] = hardware_facts(settings.precision)
    users_callbacks = make_callbacks(settings.callbacks, run_name, "validation" in parts)
    stoppers = [each for each in users_callbacks if isinstance(each, keras.callbacks.EarlyStopping)]
    if stoppers:
        refuse_void(["patience"], chosen, "the EarlyStopping callback decides when to stop")

    def compile_network(plain: keras.Model, table: Any) -> Compiled:
        fast = accelerated(plain, facts["precision"])
        if settings.adversarial:
            trainer = AdversarialTrainer(fast, plain, settings.batch_size, float(settings.adversarial), table)
        else:
            trainer = Trainer(fast, plain, settings.batch_size)
        return Compiled(
            plain, trainer, Forward(fast), compile_trainer(trainer, plain, settings, chosen, encoder)
        )

    source: AbstractContextManager[Compiled]
    if design and (key := _reuse_key(settings)):
        source = borrowed(
            (design.key, key), lambda: compile_network(*design.build()), network, settings.learning_rate
        )
    else:
        source = nullcontext(compile_network(network, word_vectors))

    with source as compiled:
        callbacks, scoring_tokens = list(compiled.callbacks), min(max_tokens, BATCH_TOKENS)
        if settings.average_weights:
            callbacks.append(WeightAveraging())
        validation = curve = None
        if held := parts.get("validation"):
            validation = held.batches(network, _SCORING_ROWS, scoring_tokens)
            callbacks.append(KeepBestEpoch(None if stoppers else settings.patience))
        if test := parts.get("test"):
            curve = TestCurve(
                partial(probabilities, compiled.forward, test.data, scoring_tokens), test.targets
            )
            callbacks.append(curve)
        history = run_fit(
            compiled.trainer,
            parts["train"].batches(network, settings.batch_size, max_tokens, seed),
            settings.epochs,
            validation=validation,
            callbacks=callbacks,
            users_callbacks=users_callbacks,
            more_scores=lambda: curve.scores if curve else {},
            resume=resume,
        )
        tested = curve.probabilities() if curve else None
    for stopper in stoppers:
        if stopper.restore_best_weights and stopper.best_weights is not None:
            facts["epochs"] = stopper.best_epoch + 1
    return Outcome(history, facts, tested)


def _reuse_key(settings: FitSettings) -> tuple[Any, ...] | None:
    """The settings that compiling depends on, or None if these settings rule out a stand-in.

    A user's callback must see the real network. Adam starts from zeros, and treats each number on its own.
    """
    is_named = isinstance(settings.loss, str) and isinstance(settings.schedule, str)
    if settings.callbacks or settings.optimizer not in ("adam", "adamw") or not is_named:
        return None
    not_compiled = ("epochs", "learning_rate", "validation", "patience", "average_weights", "callbacks")
    return tuple(
        getattr(settings, each.name) for each in fields(FitSettings) if each.name not in not_compiled
    )

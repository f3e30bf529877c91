"""Keeps compiled networks from one fit to the next, since compiling is much of a short run.

The folds of a study, and a blend's copies, have one design but vocabularies of slightly different sizes.
Each is trained in a stand-in whose embedding has some spare rows: every variable is copied in before the
fit, and copied back after it. No id points to a spare row, so the result is the same.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from kerasenti.backend import keras
from kerasenti.networks.inference import Forward

# A study goes through all its configurations before the next fold, so several designs are kept.
_KEPT = 12
_KEPT_WEIGHTS = 30_000_000


@dataclass(frozen=True)
class Design:
    """What it takes to train a network in a stand-in.

    Attributes:
        key: Equal for networks that differ only in their variables' values.
        build: Gives a new stand-in, and its variable of word vectors.
    """

    key: Hashable
    build: Callable[[], tuple[keras.Model, Any]]


@dataclass(frozen=True)
class Compiled:
    """A plain network, the compiled model that trains it, and the callbacks that its optimizer needs."""

    network: keras.Model
    trainer: keras.Model
    forward: Forward
    callbacks: list[keras.callbacks.Callback]


_idle: list[tuple[Hashable, Compiled]] = []
_lock = Lock()


def with_spare_rows(rows: int) -> int:
    """`rows` rounded up by at most an eighth, so that near numbers usually come out equal."""
    step = max(64, 2 ** (rows.bit_length() - 4))
    return -(-rows // step) * step


@contextmanager
def borrowed(
    key: Hashable, make: Callable[[], Compiled], network: keras.Model, learning_rate: float
) -> Iterator[Compiled]:
    """A stand-in with `network`'s values and a reset optimizer. Afterwards `network` has the new values."""
    compiled = _take(key) or make()
    _copy(network, compiled.network)
    for variable in compiled.trainer.optimizer.variables:
        variable.assign(np.zeros(variable.shape, variable.dtype))
    compiled.trainer.optimizer.learning_rate = learning_rate
    yield compiled
    _copy(compiled.network, network)
    with _lock:
        _idle.append((key, compiled))
        while len(_idle) > _KEPT or sum(each.network.count_params() for _, each in _idle) > _KEPT_WEIGHTS:
            del _idle[0]


def _take(key: Hashable) -> Compiled | None:
    """It leaves the list, so that a fit in another thread cannot use it at the same time."""
    with _lock:
        place = next((place for place, (its_key, _) in enumerate(_idle) if its_key == key), None)
        return None if place is None else _idle.pop(place)[1]


def _copy(source: keras.Model, target: keras.Model) -> None:
    """Dropout's random state is among the variables."""
    for old, new in zip(source.variables, target.variables, strict=True):
        value = np.asarray(old.value)
        if value.shape != new.shape:
            value = np.pad(value[: new.shape[0]], [(0, max(0, new.shape[0] - len(value))), (0, 0)])
        new.assign(value)

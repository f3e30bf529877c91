"""Runs an untrained network on made-up rows, to see how it treats padding and what it gives."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from kerasenti.backend import keras
from kerasenti.networks.inference import Forward
from kerasenti.runtime.batches import Sequences
from kerasenti.support.errors import KerasentiError

_ROW_LENGTHS = (1, 1, 2, 3, 5, 8, 13, 21)
_WELL_PADDED = 64
_ROUNDING = 1e-5


class Probe:
    """Tries `network`, whose builder is called `name`. With `ids` of 0 it reads vectors, not token ids."""

    def __init__(self, network: keras.Model, name: str, ids: int) -> None:
        self._network, self._name, self._forward = network, name, Forward(network)
        rng = np.random.default_rng(0)
        if ids:
            self._rows = [rng.integers(1, ids, length) for length in _ROW_LENGTHS]
        else:
            self._rows = [rng.normal(size=(length, network.inputs[0].shape[-1])) for length in _ROW_LENGTHS]

    def need_for_fixed_length(self) -> str:
        """Why every row must be padded to the same length, or "" if there is no need."""
        with self._noisy_weights():
            try:
                padded, shortest, tight = map(self._scores, (_WELL_PADDED, 1, max(_ROW_LENGTHS)))
            except Exception:  # If the cause is another, it is reported when the fixed length is tried.
                return "cannot read short reviews"
        self._require_probabilities(padded)
        if np.allclose(tight, padded, 0, _ROUNDING) and np.allclose(shortest[:2], padded[:2], 0, _ROUNDING):
            return ""
        return "gives scores that depend on padding"

    def check_probabilities(self, length: int) -> None:
        with self._noisy_weights():
            self._require_probabilities(self._scores(length))

    def _scores(self, length: int) -> np.ndarray:
        data = Sequences.of([row[:length] for row in self._rows], length)
        scores = self._forward(data.pad(np.arange(len(data))))
        if not np.isfinite(scores).all():
            raise ValueError("Its scores are not finite numbers.")
        return scores

    def _require_probabilities(self, scores: np.ndarray) -> None:
        last = self._network.operations[-1]
        # Untrained logits are small, and may all lie between 0 and 1 by chance.
        activation = getattr(getattr(last, "activation", None), "__name__", "")
        wrong_activation = activation in (
            "linear",
            "relu",
            "tanh",
            "softmax" if scores.shape[-1] == 1 else None,
        )
        sum_to_one = scores.shape[-1] == 1 or np.allclose(scores.sum(axis=-1), 1, atol=1e-2)
        if wrong_activation or not sum_to_one or scores.min() < 0 or scores.max() > 1:
            raise KerasentiError(
                f"The network {self._name} must give probabilities, not logits or other scores. End it with "
                'Dense(num_classes, activation="softmax"), or for two classes with Dense(1, activation='
                '"sigmoid"), and leave from_logits out of any loss.'
            )

    @contextmanager
    def _noisy_weights(self) -> Iterator[None]:
        """Biases and the padding's vector start at 0, which hides an effect that training would bring out."""
        rng, variables = np.random.default_rng(0), self._network.trainable_variables
        originals = [np.asarray(variable.value).copy() for variable in variables]
        for variable, original in zip(variables, originals, strict=True):
            spread = original.std() / 2 or 0.1
            variable.assign(original + spread * rng.standard_normal(original.shape, np.float32))
        try:
            yield
        finally:
            for variable, original in zip(variables, originals, strict=True):
                variable.assign(original)

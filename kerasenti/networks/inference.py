"""Runs a network over rows of any length."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, explicit_masks, keras
from kerasenti.runtime.batches import Sequences, like_length

BATCH_TOKENS = 8192

_ROWS = 512


def as_inputs(network: keras.Model, arrays: Sequence[Tensor]) -> Any:
    """`[values, mask]` as `network` takes them: some networks take the values alone."""
    return arrays[0] if len(network.inputs) == 1 else list(arrays)


class Forward:
    """`network` as a compiled function from padded arrays to an array, with dropout off.

    TensorFlow traces it once, for any batch size and length. JAX compiles it once per shape.
    """

    def __init__(self, network: keras.Model) -> None:
        self._network = network
        self._compiled: Any = None

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        network = self._network
        typed = [np.asarray(array, spec.dtype) for array, spec in zip(inputs, network.inputs, strict=False)]
        return np.asarray(self._on_tensorflow(typed) if ON_TENSORFLOW else self._on_jax(typed))

    def _on_tensorflow(self, inputs: list[np.ndarray]) -> Tensor:
        import tensorflow as tf

        if self._compiled is None:
            network = self._network
            function = tf.function(
                lambda *arrays: network(as_inputs(network, arrays), training=False), autograph=False
            )
            with explicit_masks():
                self._compiled = function.get_concrete_function(
                    *(tf.TensorSpec(spec.shape, spec.dtype) for spec in network.inputs)
                )
        return self._compiled(*map(tf.constant, inputs))

    def _on_jax(self, inputs: list[np.ndarray]) -> Tensor:
        import jax

        network = self._network
        if self._compiled is None:
            self._compiled = jax.jit(lambda *state: network.stateless_call(*state, training=False)[0])
        with explicit_masks():
            return self._compiled(
                [variable.value for variable in network.trainable_variables],
                [variable.value for variable in network.non_trainable_variables],
                as_inputs(network, inputs),
            )


def run_batches(
    forward: Forward, data: Sequences, max_tokens: int = BATCH_TOKENS, wanted: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each batch's row numbers and outputs, shortest rows first. Batches with no `wanted` row are skipped."""
    for rows in like_length(data.padded_lengths, _ROWS, max_tokens=max_tokens):
        if wanted is None or wanted[rows].any():
            yield rows, forward(data.pad(rows, fixed_shapes=not ON_TENSORFLOW))[: len(rows)]


def as_classes(outputs: np.ndarray) -> np.ndarray:
    """One probability per class, from a softmax or from a single sigmoid unit."""
    return np.concatenate([1 - outputs, outputs], axis=-1) if outputs.shape[-1] == 1 else outputs


def probabilities(forward: Forward, data: Sequences, max_tokens: int = BATCH_TOKENS) -> np.ndarray:
    """Class probabilities, in the rows' own order."""
    rows, outputs = zip(*run_batches(forward, data, max_tokens), strict=True)
    return as_classes(np.concatenate(outputs)[np.argsort(np.concatenate(rows))])

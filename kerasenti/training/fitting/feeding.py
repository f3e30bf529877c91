"""Hands batches of like length to Keras's `fit`."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, keras
from kerasenti.runtime.batches import MAX_TOKENS, like_length

# The network's inputs, the targets, and perhaps the sample weights.
Batch = tuple[Any, ...]


@dataclass(eq=False)
class Batches:
    """An endless stream of batches, epoch after epoch.

    Args:
        lengths: The length of each row.
        make: Makes a batch from row numbers and the epoch's random generator.
        size: The most rows in a batch.
        max_tokens: The most tokens in a batch.
        seed: Each epoch's order comes from this and the epoch's number. With None, rows are not shuffled.
    """

    lengths: np.ndarray
    make: Callable[[np.ndarray, Any], Batch]
    size: int
    max_tokens: int = MAX_TOKENS
    seed: int | None = None

    @property
    def steps(self) -> int:
        """The number of batches in each epoch."""
        return len(like_length(self.lengths, self.size, self._rng(0), self.max_tokens))

    def for_keras(self, model: keras.Model, first_epoch: int = 0) -> Any:
        """The stream as `model.fit` takes it. Keep this object while the stream is in use."""
        if not ON_TENSORFLOW:
            return self._stream(first_epoch)
        import tensorflow as tf

        # Left to guess the shapes from two batches, Keras could take the length for a constant.
        _, *targets = self.make(np.array([0]), self._rng(0))
        signature = (
            tuple(tf.TensorSpec(spec.shape, spec.dtype) for spec in model.inputs),
            *(tf.TensorSpec([None] * array.ndim, array.dtype) for array in targets),
        )
        # TensorFlow never frees a generator function, so it must not own the rows.
        batches = weakref.proxy(self)
        dataset = tf.data.Dataset.from_generator(
            lambda: batches._stream(first_epoch), output_signature=signature
        )
        options = tf.data.Options()
        options.autotune.enabled = False
        options.experimental_optimization.apply_default_optimizations = False
        # Making a batch may itself run TensorFlow, and would wait for ever if it held the only thread.
        options.threading.private_threadpool_size = 1
        return dataset.with_options(options)

    def _stream(self, first_epoch: int) -> Iterator[Batch]:
        for epoch in count(first_epoch):
            rng = self._rng(epoch)
            for rows in like_length(self.lengths, self.size, rng, self.max_tokens):
                yield self.make(rows, rng)

    def _rng(self, epoch: int) -> np.random.Generator | None:
        return None if self.seed is None else np.random.default_rng([self.seed, epoch])

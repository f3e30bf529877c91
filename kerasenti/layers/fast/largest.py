"""k-max pooling for TensorFlow on a CPU, compiled by Numba.

As TensorFlow operations it needs dozens of passes over the batch. Here a review stays in the cache.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
import tensorflow as tf

from kerasenti.backend import Tensor
from kerasenti.layers.pooling import NEVER_KEPT

_compiled = numba.njit(cache=True, nogil=True)


@_compiled
def _thresholds(review: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's k-th largest value, and how many of its k largest values are equal to that."""
    features = review.shape[1]
    best = np.full((k, features), -np.inf, np.float32)
    for step in range(len(review)):  # An insertion sort of all the features at once.
        values = review[step].copy()
        for place in range(k):
            held = best[place]
            for feature in range(features):
                old, new = held[feature], values[feature]
                held[feature] = new if new > old else old
                values[feature] = old if new > old else new
    ties = np.zeros(features, np.int32)
    for place in range(k):
        for feature in range(features):
            ties[feature] += best[place, feature] == best[k - 1, feature]
    return best[k - 1], ties


@_compiled
def _largest(inputs: np.ndarray, mask: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kept values and their steps, both in the given `shape`: `(reviews, k, features)`."""
    reviews, k, features = shape[0], shape[1], shape[2]
    kept = np.empty((reviews, k, features), np.float32)
    positions = np.empty((reviews, k, features), np.int32)
    for number in range(reviews):
        review = inputs[number].copy()
        for step in range(len(review)):
            if not mask[number, step]:
                review[step].fill(NEVER_KEPT)
        threshold, ties = _thresholds(review, k)

        # Every step is written to the next free place, which moves on if the step is kept. A branch would
        # be mispredicted too often.
        steps, count = np.zeros((k + 1, features), np.int32), np.zeros(features, np.int32)
        for step in range(len(review)):
            for feature in range(features):
                steps[count[feature], feature] = step
            for feature in range(features):
                value = review[step, feature]
                is_early_tie = (value == threshold[feature]) & (ties[feature] > 0)
                ties[feature] -= is_early_tie
                count[feature] = min(count[feature] + ((value > threshold[feature]) | is_early_tie), k)
        for place in range(k):
            for feature in range(features):
                positions[number, place, feature] = steps[place, feature]
                kept[number, place, feature] = inputs[number, steps[place, feature], feature]
    return kept, positions


@_compiled
def _put_back(d_kept: np.ndarray, positions: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The gradient of the inputs, which have the given `shape`."""
    d_inputs = np.zeros((shape[0], shape[1], shape[2]), np.float32)
    for number in range(d_kept.shape[0]):
        for place in range(d_kept.shape[1]):
            for feature in range(d_kept.shape[2]):
                d_inputs[number, positions[number, place, feature], feature] = d_kept[number, place, feature]
    return d_inputs


def _pool(k: int, inputs: Tensor, mask: Tensor) -> Tensor:
    shape = tf.shape(inputs)
    kept_shape = tf.stack([shape[0], tf.minimum(k, shape[1]), shape[2]])

    @tf.custom_gradient
    def run(inputs: Tensor) -> Any:
        kept, positions = tf.numpy_function(
            _largest, (inputs, mask, kept_shape), [tf.float32, tf.int32], False
        )

        def gradient(d_kept: Tensor) -> Tensor:
            arguments = tf.convert_to_tensor(d_kept), positions, shape
            return tf.ensure_shape(tf.numpy_function(_put_back, arguments, tf.float32, False), inputs.shape)

        return tf.ensure_shape(kept, inputs.shape), gradient

    return run(inputs)


@cache
def traced_pooling(k: int, features: int) -> Callable[..., Tensor]:
    """A graph that all layers of one design share, for the reason that `scan.traced_scan` gives.

    Returns:
        A function from the inputs `(reviews, steps, features)` and the mask, to the kept values.
    """
    signature = [tf.TensorSpec((None, None, features)), tf.TensorSpec((None, None), tf.bool)]
    return tf.function(partial(_pool, k), signature, autograph=False)

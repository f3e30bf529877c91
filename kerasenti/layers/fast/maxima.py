"""The maximum of a convolution over the steps, for TensorFlow, with its gradient written out.

Each filter's maximum comes from one window of a review, so only that window has a gradient. TensorFlow's own
gradient multiplies all the other windows by zero, which is a third of BiLSTM-CNN's training time.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np
import tensorflow as tf

from kerasenti.backend import Tensor
from kerasenti.layers.pooling import NEVER_KEPT

_REVIEWS_AT_ONCE = 8  # Their states stay in the processor's cache while every filter visits them.


@numba.njit(cache=True, nogil=True, fastmath=True)
def _gradients(
    padded: np.ndarray, kernel: np.ndarray, starts: np.ndarray, d_maxima: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of `padded`, `(reviews, steps x features)`, and `kernel`, `(filters, width x features)`.

    `starts[review, filter]` is the place in the review's row where the winning window starts.
    """
    d_padded, d_kernel = np.zeros_like(padded), np.zeros_like(kernel)
    filters, size = kernel.shape
    for first in range(0, len(padded), _REVIEWS_AT_ONCE):
        for number in range(filters):
            weights, d_weights = kernel[number], d_kernel[number]
            for review in range(first, min(first + _REVIEWS_AT_ONCE, len(padded))):
                start, d_maximum = starts[review, number], d_maxima[review, number]
                if d_maximum != 0:
                    window = padded[review, start : start + size]
                    d_window = d_padded[review, start : start + size]
                    for place in range(size):
                        d_window[place] += d_maximum * weights[place]
                        d_weights[place] += d_maximum * window[place]
    return d_padded, d_kernel


def _maxima(precision: str, inputs: Tensor, kernel: Tensor, mask: Tensor) -> Tensor:
    width, features, filters = kernel.shape
    penalty = (1 - tf.cast(mask, tf.float32))[:, :, None] * NEVER_KEPT

    @tf.custom_gradient
    def run(padded: Tensor, kernel: Tensor) -> Any:
        sums = tf.nn.conv1d(tf.cast(padded, precision), tf.cast(kernel, precision), 1, "VALID")
        sums = tf.cast(sums, tf.float32) + penalty

        def gradients(d_maxima: Tensor) -> tuple[Tensor, Tensor]:
            arguments = (
                tf.reshape(padded, (tf.shape(padded)[0], -1)),
                tf.transpose(tf.reshape(kernel, (-1, filters))),
                tf.argmax(sums, axis=1) * features,
                tf.convert_to_tensor(d_maxima),
            )
            d_padded, d_kernel = tf.numpy_function(_gradients, arguments, [tf.float32] * 2, stateful=False)
            return tf.reshape(d_padded, tf.shape(padded)), tf.reshape(tf.transpose(d_kernel), kernel.shape)

        return tf.reduce_max(sums, axis=1), gradients

    return run(tf.pad(inputs, [[0, 0], [(width - 1) // 2, width // 2], [0, 0]]), kernel)


@cache
def traced_maxima(kernel_shape: tuple[int, ...], precision: str) -> Callable[..., Tensor]:
    """A graph that all layers of one design share, for the reason that `scan.traced_scan` gives.

    Returns:
        A function from the inputs `(reviews, steps, features)`, the kernel and the mask, to each filter's
        largest sum `(reviews, filters)`.
    """
    signature = [
        tf.TensorSpec((None, None, kernel_shape[1])),
        tf.TensorSpec(kernel_shape),
        tf.TensorSpec((None, None), tf.bool),
    ]
    return tf.function(partial(_maxima, precision), signature, autograph=False)

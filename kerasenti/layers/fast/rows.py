"""Look-ups of a table's rows, for TensorFlow on a CPU, with a faster gradient than its own.

Like `scan.traced_scan`, each function gives a graph that all layers of one design share.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import tensorflow as tf

from kerasenti.backend import Tensor


@numba.njit(cache=True, nogil=True)
def _add_rows(d_results: np.ndarray, rows: np.ndarray, results: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The gradient of a table of `size[0]` rows, whose row `rows[i]` went into result `results[i]`."""
    d_table = np.zeros((size[0], d_results.shape[1]), np.float32)
    for use in range(len(rows)):
        d_row, d_result = d_table[rows[use]], d_results[results[use]]
        for column in range(len(d_row)):
            d_row[column] += d_result[column]
    return d_table


def _look_up(table: Tensor, rows: Tensor, segments: Tensor = None) -> Tensor:
    shape = tf.shape(table)

    @tf.custom_gradient
    def run(table: Tensor) -> Any:
        def gradient(d_results: Tensor) -> Tensor:
            results = tf.range(tf.size(rows)) if segments is None else segments
            arguments = tf.convert_to_tensor(d_results), rows, results, shape
            return tf.ensure_shape(tf.numpy_function(_add_rows, arguments, tf.float32, False), table.shape)

        if segments is None:
            return tf.gather(table, rows), gradient
        return tf.sparse.segment_sum(table, rows, segments), gradient

    return run(table)


@cache
def traced_take(columns: int) -> Callable[..., Tensor]:
    """A function from a table and a vector of row numbers, to those rows."""
    signature = [tf.TensorSpec((None, columns)), tf.TensorSpec((None,), tf.int32)]
    return tf.function(_look_up, signature, autograph=False)


@cache
def traced_segment_sum(columns: int) -> Callable[..., Tensor]:
    """A function from a table, row numbers and their ascending segment numbers, to each segment's sum."""
    signature = [tf.TensorSpec((None, columns)), *[tf.TensorSpec((None,), tf.int32)] * 2]
    return tf.function(_look_up, signature, autograph=False)

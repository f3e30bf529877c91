"""A recurrent loop for TensorFlow, with backpropagation through time written out.

On a CPU, a step's operations are so small that starting them takes much of the time. So both directions
share one loop, and all the gates share one matrix product. TensorFlow's own gradient of a loop would also
work out every shape again at each step.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import tensorflow as tf

from kerasenti.backend import Tensor
from kerasenti.layers.fast.cells import Cell, Tensors


def _scan(cell: Cell, precision: str, inputs: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    steps, (_, directions, units, _) = tf.shape(inputs)[0], kernel.shape
    zeros = tf.zeros((directions, tf.shape(inputs)[3], units))

    def product(left: Tensor, right: Tensor, **options: bool) -> Tensor:
        left, right = tf.cast(left, precision), tf.cast(right, precision)
        return tf.cast(tf.matmul(left, right, **options), tf.float32)

    def track(shape: Any) -> Any:
        return tf.TensorArray(tf.float32, steps, element_shape=shape)

    @tf.custom_gradient
    def run(inputs: Tensor, kernel: Tensor, bias: Tensor) -> Any:
        weights = tf.cast(kernel, precision)

        def forward(step: Tensor, states: Tensors, tracks: list[Any]) -> Any:
            new, saved = cell.forward(inputs[step], product(states[0], weights) + bias, states)
            values = new[0], states[0], *saved
            return step + 1, new, [each.write(step, x) for each, x in zip(tracks, values, strict=True)]

        start = 0, [zeros] * cell.states, [track(zeros.shape) for _ in range(2 + cell.saved)]
        outputs, old_outputs, *saved = tf.while_loop(lambda step, *_: step < steps, forward, start)[2]

        def gradients(d_outputs: Tensor) -> Tensors:
            d_outputs, transposed = tf.convert_to_tensor(d_outputs), tf.linalg.matrix_transpose(weights)

            def backward(
                step: Tensor, d_states: Tensors, d_inputs: Any, d_kernel: Tensor, d_bias: Tensor
            ) -> Any:
                d_own, d_recurrent, d_old = cell.backward(
                    [each.read(step) for each in saved], [d_states[0] + d_outputs[step], *d_states[1:]]
                )
                by_gate = tf.unstack(product(d_recurrent, transposed))
                d_old[0] = tf.add_n(by_gate if d_old[0] is None else [*by_gate, d_old[0]])
                d_kernel += product(old_outputs.read(step), d_recurrent, transpose_a=True)
                d_bias += d_recurrent
                return step - 1, d_old, d_inputs.write(step, d_own), d_kernel, d_bias

            end = steps - 1, [zeros] * cell.states, track(inputs.shape[1:])
            sums = tf.zeros_like(kernel), tf.zeros_like(inputs[0])
            *_, d_inputs, d_kernel, d_bias = tf.while_loop(lambda step, *_: step >= 0, backward, end + sums)
            return d_inputs.stack(), d_kernel, tf.reduce_sum(d_bias, 2, keepdims=True)

        return outputs.stack(), gradients

    return run(inputs, kernel, bias)


@cache
def traced_scan(cell: Cell, precision: str, directions: int, units: int) -> Callable[..., Tensor]:
    """The loop, as a graph that all layers of one design share.

    TensorFlow never frees a custom gradient's graph. If that were a network's own graph, a study would keep
    every run's weights in memory.

    Returns:
        A function from the inputs' products `(steps, gates, directions, reviews, units)`, the recurrent
        kernel and the bias, to the outputs `(steps, directions, reviews, units)`.
    """
    both = cell.gates, directions
    shapes = (None, *both, None, units), (*both, units, units), (*both, 1, units)
    return tf.function(partial(_scan, cell, precision), list(map(tf.TensorSpec, shapes)), autograph=False)

"""A recurrent loop for TensorFlow, with a gradient of its own.

Keras's loop sums the recurrent kernel's gradient one step at a time. Here it is one product after the loop.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from kerasenti.backend import Tensor

Tensors = Sequence[Tensor]
Gates = Callable[[Tensors, Tensors, Tensors], Tensors]


def _scan(
    gates: Gates, count: int, precision: str, live: Tensor, inputs: Tensors, kernels: Tensors, biases: Tensors
) -> Tensor:
    """The first of `count` states at each step. Time runs along axis 0, and `live` is 0 at padding.

    Each gate has tensors of its own, since splitting and joining them would cost more than the products.
    """
    import tensorflow as tf

    steps, units = tf.shape(live)[0], kernels[0].shape[0]
    zeros = tf.zeros((tf.shape(live)[1], units))

    def advance(step: Tensor, own: Tensors, recurrent: Tensors, states: Tensors) -> list[Tensor]:
        return [state * live[step] for state in gates(own, recurrent, states)]

    def stacked(track: Any) -> Tensor:
        return tf.ensure_shape(track.stack(), (None, None, units))

    @tf.custom_gradient
    def run(inputs: Tensors, kernels: Tensors, biases: Tensors) -> Any:
        def operands(step: Tensor, state: Tensor) -> list[list[Tensor]]:
            recurrent = [state @ kernel + bias for kernel, bias in zip(kernels, biases, strict=True)]
            return [[each[step] for each in inputs], recurrent]

        def forward(step: Tensor, states: Tensors, tracks: list[Any]) -> Any:
            own, recurrent = operands(step, states[0])
            states = advance(step, own, recurrent, states)
            return step + 1, states, [t.write(step + 1, s) for t, s in zip(tracks, states, strict=True)]

        tracks = [tf.TensorArray(tf.float32, steps + 1).write(0, zeros) for _ in range(count)]
        start = 0, [zeros] * count, tracks
        history = list(map(stacked, tf.while_loop(lambda step, *_: step < steps, forward, start)[2]))

        def gradients(upstream: Tensor) -> list[Tensor]:
            upstream = tf.convert_to_tensor(upstream)

            def backward(step: Tensor, later: Tensors, tracks: list[Any]) -> Any:
                sources = [*operands(step, history[0][step]), [track[step] for track in history]]
                with tf.GradientTape() as tape:
                    tape.watch(sources)
                    after = advance(step, *sources)
                own, recurrent, earlier = tape.gradient(
                    after, sources, [later[0] + upstream[step], *later[1:]], unconnected_gradients="zero"
                )
                for gradient, kernel in zip(recurrent, kernels, strict=True):
                    earlier[0] += tf.matmul(gradient, kernel, transpose_b=True)
                tracks = [track.write(step, g) for track, g in zip(tracks, own + recurrent, strict=True)]
                return step - 1, [tf.ensure_shape(each, zeros.shape) for each in earlier], tracks

            end = steps - 1, [zeros] * count, [tf.TensorArray(tf.float32, steps) for _ in 2 * list(inputs)]
            found = list(map(stacked, tf.while_loop(lambda step, *_: step >= 0, backward, end)[2]))
            before = tf.reshape(history[0][:-1], (-1, units))
            recurrent = [tf.reshape(each, (-1, units)) for each in found[len(inputs) :]]
            before = tf.cast(before, precision)
            of_kernels = [
                tf.cast(tf.matmul(before, tf.cast(each, precision), transpose_a=True), tf.float32)
                for each in recurrent
            ]
            return [*found[: len(inputs)], *of_kernels, *(tf.reduce_sum(r, 0, True) for r in recurrent)]

        return history[0][1:], gradients

    return run(inputs, kernels, biases)


@cache
def traced_scan(
    step: Callable[..., Tensors], count: int, precision: str, units: int, gate_count: int, *activations: Any
) -> Callable[..., Tensor]:
    """`_scan` as a graph that all layers of one design share.

    TensorFlow never frees a custom gradient's graph. If that were a network's own graph, a study would keep
    every run's weights in memory.
    """
    import tensorflow as tf

    shapes = (None, None, units), (units, units), (1, units)
    signature = [tf.TensorSpec((None, None, 1)), *([tf.TensorSpec(shape)] * gate_count for shape in shapes)]
    return tf.function(
        partial(_scan, partial(step, *activations), count, precision), signature, autograph=False
    )

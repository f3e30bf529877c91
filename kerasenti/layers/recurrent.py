"""Keras's recurrent layers, with a faster loop for TensorFlow on a CPU.

The stock loop multiplies each step's input by the kernel, and sums the kernel's gradient, one step at a
time. Here both are single products outside the loop, which saves a tenth to a third. On a GPU, on JAX, or
with options that the networks do not use, the stock code runs, so cuDNN applies as usual.

As for cuDNN, the mask must be false only at the end of a row. Outputs at padding are zeros.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from kerasenti.backend import ON_GPU, ON_TENSORFLOW, Tensor, keras, ops

Tensors = Sequence[Tensor]
Gates = Callable[[Tensors, Tensors, Tensors], Tensors]


def _scan(
    gates: Gates, count: int, live: Tensor, inputs: Tensors, kernels: Tensors, biases: Tensors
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
            of_kernels = [tf.matmul(before, each, transpose_a=True) for each in recurrent]
            return [*found[: len(inputs)], *of_kernels, *(tf.reduce_sum(r, 0, True) for r in recurrent)]

        return history[0][1:], gradients

    return run(inputs, kernels, biases)


@cache
def _traced_scan(kind: Any, units: int, gate_count: int, activation: Any, gate: Any) -> Callable[..., Tensor]:
    """Shared by all layers alike. TensorFlow keeps a custom gradient's graph for good, and were that a
    network's own, a study would keep every run's weights."""
    import tensorflow as tf

    shapes = (None, None, units), (units, units), (1, units)
    signature = [tf.TensorSpec((None, None, 1)), *([tf.TensorSpec(shape)] * gate_count for shape in shapes)]
    gates = partial(kind.gates, activation=activation, gate=gate)
    return tf.function(partial(_scan, gates, kind.state_count), signature, autograph=False)


def _call(layer: Any, sequences: Tensor, mask: Tensor) -> Tensor:
    cell, (batch, steps) = layer.cell, ops.shape(mask)

    def by_gate(weight: Tensor) -> list[Tensor]:
        return ops.split(weight, weight.shape[1] // layer.units, axis=1)

    x, live = ops.transpose(sequences, (1, 0, 2)), ops.cast(ops.transpose(mask), "float32")
    if layer.go_backwards:
        x, live = ops.flip(x, 0), ops.flip(live, 0)
    x, bias = ops.reshape(x, (-1, x.shape[-1])), ops.reshape(cell.bias, (-1, cell.bias.shape[-1]))
    inputs = [ops.matmul(x, kernel) for kernel in by_gate(cell.kernel)]
    if bias.shape[0] == 2:  # A GRU has a bias on each side of its reset gate.
        inputs = [each + own for each, own in zip(inputs, by_gate(bias[:1]), strict=True)]
    inputs = [ops.reshape(each, (steps, batch, layer.units)) for each in inputs]
    weights = by_gate(cell.recurrent_kernel), by_gate(bias[-1:])
    gate = getattr(cell, "recurrent_activation", None)
    scan = _traced_scan(layer.__class__, layer.units, len(inputs), cell.activation, gate)
    outputs = scan(ops.expand_dims(live, -1), inputs, *weights)
    if layer.return_sequences:
        return ops.transpose(outputs, (1, 0, 2))
    if layer.go_backwards:
        return outputs[-1]
    is_last = live - ops.pad(live[1:], [[0, 1], [0, 0]])
    return ops.sum(outputs * ops.expand_dims(is_last, -1), axis=0)


class _FasterOnCpu:
    state_count = 1

    def call(
        self: Any,
        sequences: Tensor,
        initial_state: Tensor = None,
        mask: Tensor = None,
        training: bool = False,
    ) -> Tensor:
        unusual = self.return_state or self.stateful or self.dropout or self.recurrent_dropout
        plain = self.use_bias and getattr(self, "reset_after", True) and self.compute_dtype == "float32"
        if (
            ON_TENSORFLOW
            and not ON_GPU
            and plain
            and not unusual
            and initial_state is None
            and mask is not None
        ):
            return _call(self, sequences, mask)
        stock: Any = super()
        return stock.call(sequences, initial_state=initial_state, mask=mask, training=training)


@keras.saving.register_keras_serializable("kerasenti")
class SimpleRNN(_FasterOnCpu, keras.layers.SimpleRNN):
    @staticmethod
    def gates(own: Tensors, recurrent: Tensors, states: Tensors, activation: Any, gate: Any) -> Tensors:
        return [activation(own[0] + recurrent[0])]


@keras.saving.register_keras_serializable("kerasenti")
class GRU(_FasterOnCpu, keras.layers.GRU):
    @staticmethod
    def gates(own: Tensors, recurrent: Tensors, states: Tensors, activation: Any, gate: Any) -> Tensors:
        update, reset = (gate(own[n] + recurrent[n]) for n in (0, 1))
        candidate = activation(own[2] + reset * recurrent[2])
        return [candidate + update * (states[0] - candidate)]


@keras.saving.register_keras_serializable("kerasenti")
class LSTM(_FasterOnCpu, keras.layers.LSTM):
    state_count = 2

    @staticmethod
    def gates(own: Tensors, recurrent: Tensors, states: Tensors, activation: Any, gate: Any) -> Tensors:
        enter, keep, leave = (gate(own[n] + recurrent[n]) for n in (0, 1, 3))
        memory = keep * states[1] + enter * activation(own[2] + recurrent[2])
        return [leave * activation(memory), memory]

"""Keras's recurrent layers, with a faster loop for TensorFlow on a CPU.

Keras's loop multiplies each step's input by the kernel. Here that is one product before the loop.
"""

from typing import Any

from kerasenti.backend import ON_GPU, ON_TENSORFLOW, Tensor, keras, ops
from kerasenti.layers import stored
from kerasenti.layers.fast.scan import Tensors, traced_scan
from kerasenti.layers.fast.twin import TwinOnWords

# In each step below, `own` has each gate's share of the input, and `recurrent` its share of the last state.


def _rnn_step(activation: Any, gate: Any, own: Tensors, recurrent: Tensors, states: Tensors) -> Tensors:
    return [activation(own[0] + recurrent[0])]


def _gru_step(activation: Any, gate: Any, own: Tensors, recurrent: Tensors, states: Tensors) -> Tensors:
    update, reset = (gate(own[n] + recurrent[n]) for n in (0, 1))
    candidate = activation(own[2] + reset * recurrent[2])
    return [candidate + update * (states[0] - candidate)]


def _lstm_step(activation: Any, gate: Any, own: Tensors, recurrent: Tensors, states: Tensors) -> Tensors:
    input_gate, forget_gate, output_gate = (gate(own[n] + recurrent[n]) for n in (0, 1, 3))
    memory = forget_gate * states[1] + input_gate * activation(own[2] + recurrent[2])
    return [output_gate * activation(memory), memory]


_STEPS = {
    keras.layers.SimpleRNN: _rnn_step,
    keras.layers.GRU: _gru_step,
    keras.layers.LSTM: _lstm_step,
    stored.SimpleRNN: _rnn_step,
    stored.GRU: _gru_step,
    stored.LSTM: _lstm_step,
}


def _directions(layer: Any) -> list[Any]:
    if type(layer) is keras.layers.Bidirectional and layer.merge_mode == "concat":
        return [layer.forward_layer, layer.backward_layer]
    return [layer]


class FastRecurrent(TwinOnWords):
    """The twin of `SimpleRNN`, `GRU` or `LSTM`, alone or in `Bidirectional`.

    As for cuDNN, the mask must be false only at the end of a row.
    """

    @staticmethod
    def supports(layer: Any) -> bool:
        """Whether `layer` has only the options that the twin computes. On a GPU, cuDNN is faster."""
        return (ON_TENSORFLOW and not ON_GPU) and all(
            type(each) in _STEPS
            and each.use_bias
            and getattr(each, "reset_after", True)
            and each.zero_output_for_mask == each.return_sequences
            and not (each.return_state or each.stateful or each.dropout or each.recurrent_dropout)
            and each.activity_regularizer is None
            for each in _directions(layer)
        )

    def call(self, inputs: Tensor, mask: Tensor) -> Tensor:
        # From here on, time runs along axis 0.
        live = ops.expand_dims(ops.cast(ops.transpose(mask), "float32"), -1)
        if self.embedding is None:
            vectors, index = ops.transpose(inputs, (1, 0, 2)), None
        else:
            vectors, index = self.distinct_vectors(ops.transpose(inputs))
        outputs = [self._run(layer, vectors, index, live) for layer in _directions(self.plain)]
        if len(outputs) == 2 and self.plain.return_sequences:
            outputs[1] = ops.flip(outputs[1], 0)
        joined = ops.concatenate(outputs, axis=-1)
        return ops.transpose(joined, (1, 0, 2)) if self.plain.return_sequences else joined

    def _run(self, layer: Any, vectors: Tensor, index: Tensor, live: Tensor) -> Tensor:
        """One direction. `vectors` is the sequence or, with `index`, a table of distinct words."""
        cell, (steps, batch, _) = layer.cell, ops.shape(live)

        def by_gate(weight: Tensor) -> list[Tensor]:
            return ops.split(weight, weight.shape[1] // layer.units, axis=1)

        if layer.go_backwards:
            live = ops.flip(live, 0)
            if index is None:
                vectors = ops.flip(vectors, 0)
            else:
                index = ops.flip(index, 0)
        rows = ops.reshape(vectors, (-1, vectors.shape[-1]))
        inputs = [self.product(rows, kernel) for kernel in by_gate(cell.kernel)]
        biases = ops.reshape(cell.bias, (-1, cell.bias.shape[-1]))
        if biases.shape[0] == 2:  # A GRU has a bias on each side of its reset gate.
            inputs = [each + bias for each, bias in zip(inputs, by_gate(biases[:1]), strict=True)]
        if index is None:
            inputs = [ops.reshape(each, (steps, batch, layer.units)) for each in inputs]
        else:
            inputs = [ops.take(each, index, axis=0) for each in inputs]

        state_count = len(keras.tree.flatten(cell.state_size))
        activations = cell.activation, getattr(cell, "recurrent_activation", None)
        scan = traced_scan(
            _STEPS[type(layer)], state_count, self.precision, layer.units, len(inputs), *activations
        )
        outputs = scan(live, inputs, by_gate(cell.recurrent_kernel), by_gate(biases[-1:]))
        if layer.return_sequences:
            return outputs
        if layer.go_backwards:
            return outputs[-1]
        is_last = live - ops.pad(live[1:], [[0, 1], [0, 0], [0, 0]])
        return ops.sum(outputs * is_last, axis=0)

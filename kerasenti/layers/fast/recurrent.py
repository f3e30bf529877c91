"""Keras's recurrent layers, with a faster loop for TensorFlow on a CPU.

Keras's loop multiplies each step's input by the kernel. Here that is one product before the loop.
"""

from typing import Any

from kerasenti.backend import Tensor, keras, ops
from kerasenti.layers import stored
from kerasenti.layers.convolution import zero_padding
from kerasenti.layers.fast.twin import TwinOnWords

GATES = {
    keras.layers.SimpleRNN: 1,
    keras.layers.GRU: 3,
    keras.layers.LSTM: 4,
    stored.SimpleRNN: 1,
    stored.GRU: 3,
    stored.LSTM: 4,
}
_TANH, _SIGMOID = keras.activations.tanh, keras.activations.sigmoid


def directions_of(layer: Any) -> list[Any]:
    """The two layers inside a `Bidirectional`, or else the layer itself."""
    if type(layer) is keras.layers.Bidirectional and layer.merge_mode == "concat":
        return [layer.forward_layer, layer.backward_layer]
    return [layer]


def _design(layer: Any) -> tuple[Any, ...]:
    return type(layer), layer.units, layer.activation


def is_standard_recurrent(layer: Any) -> bool:
    """Whether `layer` is recurrent, and has only the options that its twins compute."""
    layers = directions_of(layer)
    return all(
        type(each) in GATES
        and _design(each) == _design(layers[0])
        and each.activation in (_TANH, _SIGMOID)
        and getattr(each, "recurrent_activation", _SIGMOID) is _SIGMOID
        and each.use_bias
        and getattr(each, "reset_after", True)
        and each.zero_output_for_mask == each.return_sequences
        and not (layers[0].go_backwards and (each.return_sequences or len(layers) == 2))
        and not (each.return_state or each.stateful or each.dropout or each.recurrent_dropout)
        and each.activity_regularizer is None
        for each in layers
    )


def _take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`."""
    from kerasenti.layers.fast.rows import traced_take  # It imports TensorFlow, which JAX's users may lack.

    taken = traced_take(table.shape[1])(table, ops.reshape(rows, (-1,)))
    return ops.reshape(taken, (*ops.shape(rows), table.shape[1]))


class FastRecurrent(TwinOnWords):
    """The twin of `SimpleRNN`, `GRU` or `LSTM`, alone or in `Bidirectional`.

    As for cuDNN, the mask must be false only at the end of a row. A backward layer gets each review's words
    in reverse, with the padding still at the end, so the loop needs no mask.
    """

    def call(self, inputs: Tensor, mask: Tensor) -> Tensor:
        layers, (batch, steps) = directions_of(self.plain), ops.shape(mask)
        count, units = len(layers), layers[0].units
        lengths = ops.sum(ops.cast(mask, "int32"), axis=1, keepdims=True)
        forwards = ops.broadcast_to(ops.arange(steps, dtype="int32"), (batch, steps))
        backwards = ops.where(mask, lengths - 1 - forwards, forwards)
        # The word that each direction reads at each step, which is also the step at which it reads each word.
        order = ops.stack([backwards if layer.go_backwards else forwards for layer in layers], axis=-1)

        states = self._states(self._input_products(inputs, order))  # (steps, directions, reviews, units)
        wanted = order if self.plain.return_sequences else ops.maximum(lengths - 1, 0)[:, :, None]
        reviews = ops.arange(batch, dtype="int32")[:, None, None]
        rows = (wanted * count + ops.arange(count, dtype="int32")) * batch + reviews
        outputs = _take(ops.reshape(states, (-1, units)), rows)
        outputs = ops.reshape(outputs, (batch, -1, count * units))
        if self.plain.return_sequences:
            return zero_padding(outputs, mask)
        return ops.squeeze(zero_padding(outputs, lengths > 0), 1)

    def _input_products(self, inputs: Tensor, order: Tensor) -> Tensor:
        """Each gate's share of the input, as `(steps, gates, directions, reviews, units)`."""
        cells = [layer.cell for layer in directions_of(self.plain)]
        count, gates, units = len(cells), GATES[type(directions_of(self.plain)[0])], cells[0].units
        table, index = self.vectors(inputs)
        products = self.product(table, ops.concatenate([cell.kernel for cell in cells], axis=1))
        if len(cells[0].bias.shape) == 2:  # A GRU has a bias on each side of its reset gate.
            products += ops.concatenate([cell.bias[0] for cell in cells])
        batch, steps = ops.shape(index)
        read = ops.take(index, order + ops.arange(batch, dtype="int32")[:, None, None] * steps)
        read = ops.transpose(read * count + ops.arange(count, dtype="int32"), (1, 2, 0))
        rows = read[:, None] * gates + ops.arange(gates, dtype="int32")[:, None, None]
        return _take(ops.reshape(products, (-1, units)), rows)

    def _states(self, products: Tensor) -> Tensor:
        from kerasenti.layers.fast import cells, scan  # They import TensorFlow, which JAX's users may lack.

        layers = directions_of(self.plain)
        gates, units = GATES[type(layers[0])], layers[0].units

        def by_gate(weights: list[Tensor]) -> Tensor:  # (gates, directions, rows, units)
            split = ops.reshape(ops.concatenate(weights), (len(layers), -1, gates, units))
            return ops.transpose(split, (2, 0, 1, 3))

        kind = next(each for each in (cells.Cell, cells.GruCell, cells.LstmCell) if each.gates == gates)
        loop = scan.traced_scan(kind(layers[0].activation.__name__), self.precision, len(layers), units)
        biases = [ops.reshape(layer.cell.bias, (-1, gates * units))[-1] for layer in layers]
        return loop(products, by_gate([layer.cell.recurrent_kernel for layer in layers]), by_gate(biases))

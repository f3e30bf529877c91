"""Keras's recurrent layers as ONNX's own, which ONNX Runtime runs several times as fast as a loop.

TensorFlow has no operation that the converter turns into one of those. So the twin leaves a marker in the
graph, and `onnx_operation` says what to put in its place.
"""

import re
from typing import Any

import numpy as np

from kerasenti.backend import Tensor, ops
from kerasenti.layers.fast.recurrent import GATES, directions_of
from kerasenti.layers.fast.twin import Twin

# By the number of gates: ONNX's name, and where Keras keeps each of ONNX's gates.
_OPERATIONS = {1: ("RNN", [0]), 3: ("GRU", [0, 1, 2]), 4: ("LSTM", [0, 3, 1, 2])}
_MARKER = re.compile(r"onnx_(RNN|GRU|LSTM)_(forward|reverse|bidirectional)_(Tanh|Sigmoid)_(\d+)_marker")


def onnx_operation(node_name: str) -> tuple[str, dict[str, Any]] | None:
    """The operation and the attributes that a marker stands for, or None if the name is not a marker's."""
    if not (marker := _MARKER.search(node_name)):
        return None
    operation, direction, activation, units = marker.groups()
    activations = {"RNN": [activation], "GRU": ["Sigmoid", activation]}.get(
        operation, ["Sigmoid", activation, activation]
    )
    return operation, {
        "direction": direction,
        "hidden_size": int(units),
        "activations": activations * (2 if direction == "bidirectional" else 1),
        **({"linear_before_reset": 1} if operation == "GRU" else {}),
    }


class OnnxRecurrent(Twin):
    """The twin of `SimpleRNN`, `GRU` or `LSTM` in an export. TensorFlow itself cannot run it."""

    def call(self, inputs: Tensor, mask: Tensor) -> Tensor:
        import tensorflow as tf

        layers = directions_of(self.plain)
        cells, units = [layer.cell for layer in layers], layers[0].units
        operation, gate_order = _OPERATIONS[GATES[type(layers[0])]]
        columns = np.arange(len(gate_order) * units).reshape(-1, units)[gate_order].ravel()

        def stacked(weights: list[Tensor]) -> Tensor:  # (directions, rows, gates x units), in ONNX's order
            joined = ops.reshape(ops.concatenate(weights), (len(cells), -1, len(columns)))
            return tf.gather(joined, columns, axis=2)

        biases = stacked([cell.bias for cell in cells])
        if operation != "GRU":  # ONNX has a second bias in every cell.
            biases = ops.concatenate([biases, biases * 0], axis=1)
        operands = [
            ops.transpose(inputs, (1, 0, 2)),
            ops.transpose(stacked([cell.kernel for cell in cells]), (0, 2, 1)),
            ops.transpose(stacked([cell.recurrent_kernel for cell in cells]), (0, 2, 1)),
            ops.reshape(biases, (len(cells), -1)),
            ops.sum(ops.cast(mask, "int32"), axis=1),
        ]
        direction = (
            "bidirectional" if len(layers) == 2 else "reverse" if layers[0].go_backwards else "forward"
        )
        name = f"onnx_{operation}_{direction}_{layers[0].activation.__name__.title()}_{units}_marker"
        states, last = tf.raw_ops.PyFuncStateless(input=operands, token="", Tout=[tf.float32] * 2, name=name)
        states.set_shape((None, len(layers), None, units))
        last.set_shape((len(layers), None, units))

        batch, steps = ops.shape(mask)
        if self.plain.return_sequences:
            return ops.reshape(ops.transpose(states, (2, 0, 1, 3)), (batch, steps, len(layers) * units))
        return ops.reshape(ops.transpose(last, (1, 0, 2)), (batch, len(layers) * units))

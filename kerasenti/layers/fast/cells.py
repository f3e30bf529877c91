"""One step of each recurrent cell, and its derivative, for the loop in `scan.py`.

`own` is each gate's share of the step's input, and `recurrent` its share of the last state. Both are
`(gates, directions, reviews, units)`, with the gates in Keras's order. A name that starts with `d_` is the
loss's gradient with respect to that value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import tensorflow as tf

from kerasenti.backend import Tensor

Tensors = Sequence[Tensor]

# Each function, and its derivative in terms of its output.
ACTIVATIONS = {"tanh": (tf.tanh, tf.raw_ops.TanhGrad), "sigmoid": (tf.sigmoid, tf.raw_ops.SigmoidGrad)}


def _through(activation: str, output: Tensor, d_output: Tensor) -> Tensor:
    """The gradient before an activation, from the gradient after it."""
    return ACTIVATIONS[activation][1](y=output, dy=d_output)


@dataclass(frozen=True)
class Cell:
    """`SimpleRNN`'s cell. A cell's first state is its output."""

    activation: str

    gates: ClassVar = 1
    states: ClassVar = 1
    saved: ClassVar = 1

    def activate(self, x: Tensor) -> Tensor:
        return ACTIVATIONS[self.activation][0](x)

    def forward(self, own: Tensor, recurrent: Tensor, states: Tensors) -> tuple[Tensors, Tensors]:
        """The new states, and the values to save for `backward`."""
        output = self.activate(tf.squeeze(own + recurrent, 0))
        return [output], [output]

    def backward(self, saved: Tensors, d_states: Tensors) -> tuple[Tensor, Tensor, list[Tensor | None]]:
        """The gradients of `own`, `recurrent` and the old states. None stands for zeros."""
        d_gates = tf.expand_dims(_through(self.activation, saved[0], d_states[0]), 0)
        return d_gates, d_gates, [None]


class GruCell(Cell):
    """`GRU`'s cell, with `reset_after=True`."""

    gates, states, saved = 3, 1, 5

    def forward(self, own: Tensor, recurrent: Tensor, states: Tensors) -> tuple[Tensors, Tensors]:
        own, recurrent = tf.unstack(own), tf.unstack(recurrent)
        update, reset = (tf.sigmoid(own[gate] + recurrent[gate]) for gate in (0, 1))
        candidate = self.activate(own[2] + reset * recurrent[2])
        difference = states[0] - candidate
        return [candidate + update * difference], [update, reset, candidate, difference, recurrent[2]]

    def backward(self, saved: Tensors, d_states: Tensors) -> tuple[Tensor, Tensor, list[Tensor | None]]:
        (update, reset, candidate, difference, recurrent), (d_state,) = saved, d_states
        d_old_state = d_state * update
        d_candidate = _through(self.activation, candidate, d_state - d_old_state)
        d_update = _through("sigmoid", update, d_state * difference)
        d_reset = _through("sigmoid", reset, d_candidate * recurrent)
        d_own = tf.stack([d_update, d_reset, d_candidate])
        return d_own, tf.stack([d_update, d_reset, d_candidate * reset]), [d_old_state]


class LstmCell(Cell):
    """`LSTM`'s cell. Its second state is its memory."""

    gates, states, saved = 4, 2, 6

    def forward(self, own: Tensor, recurrent: Tensor, states: Tensors) -> tuple[Tensors, Tensors]:
        sums = tf.unstack(own + recurrent)
        write, forget, show = (tf.sigmoid(sums[gate]) for gate in (0, 1, 3))  # Input, forget, output.
        candidate = self.activate(sums[2])
        memory = forget * states[1] + write * candidate
        shown = self.activate(memory)
        return [show * shown, memory], [write, forget, candidate, show, shown, states[1]]

    def backward(self, saved: Tensors, d_states: Tensors) -> tuple[Tensor, Tensor, list[Tensor | None]]:
        (write, forget, candidate, show, shown, old_memory), (d_output, d_memory) = saved, d_states
        d_memory += _through(self.activation, shown, d_output * show)
        d_gates = tf.stack(
            [
                _through("sigmoid", write, d_memory * candidate),
                _through("sigmoid", forget, d_memory * old_memory),
                _through(self.activation, candidate, d_memory * write),
                _through("sigmoid", show, d_output * shown),
            ]
        )
        return d_gates, d_gates, [None, d_memory * forget]

"""Attention and self-attention, with quicker matrix products."""

from typing import Any

from kerasenti.backend import Tensor, ops
from kerasenti.layers.attention import softmax_over_steps
from kerasenti.layers.fast.twin import Twin


class FastAttention(Twin):
    """The twin of `AttentionPooling`. With one row per step, each gradient is a single matrix product."""

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        layer = self.plain
        batch, steps, features = ops.shape(inputs)
        u = ops.tanh(self.product(ops.reshape(inputs, (-1, features)), layer.kernel) + layer.bias)
        scores = ops.reshape(ops.matmul(u, layer.context), (batch, steps, layer.context.shape[1]))
        return layer.weighted_sum(inputs, softmax_over_steps(scores, mask))


class FastTransformerBlock(Twin):
    """The twin of `TransformerBlock`. It differs only in the precision of the Dense layers' products."""

    def call(self, inputs: Tensor, mask: Tensor, training: bool = False) -> Tensor:
        def dense(layer: Any, x: Tensor) -> Tensor:
            return self.product(x, layer.kernel) + layer.bias

        return self.plain.transform(inputs, mask, training, dense)

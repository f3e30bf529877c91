"""Attention with a learned context vector."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops


def softmax_over_steps(scores: Tensor, mask: Tensor) -> Tensor:
    """A softmax along axis 1 that skips padding. `ops.softmax` would warn about a text of one word."""
    if mask is not None:
        scores = ops.where(ops.expand_dims(mask, -1), scores, -1e9)
    weights = ops.exp(scores - ops.stop_gradient(ops.max(scores, axis=1, keepdims=True)))
    return weights / ops.sum(weights, axis=1, keepdims=True)


@keras.saving.register_keras_serializable("kerasenti")
class AttentionPooling(keras.layers.Layer):
    """The weighted sum of a sequence (SLCABG, eqs. 9-11). Padding gets no weight.

        u = tanh(h W + b)
        a = softmax(u . context)
        output = sum(a h)

    Args:
        units: The length of `u`.
        contexts: A number of context vectors, each with its own weighted sum. The output is then
            `(reviews, contexts, features)`.

    Example:
        x = AttentionPooling(128)(x, mask=mask)  # (reviews, steps, features) -> (reviews, features)
    """

    def __init__(self, units: int = 128, contexts: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(units, int) or units < 1:
            raise ValueError(f"units must be a whole number from 1 up; received {units!r}.")
        self.units, self.contexts = units, contexts

    def build(self, input_shape: Sequence[int]) -> None:
        self.kernel = self.add_weight(shape=(input_shape[-1], self.units), name="kernel")
        self.bias = self.add_weight(shape=(self.units,), initializer="zeros", name="bias")
        self.context = self.add_weight(shape=(self.units, self.contexts or 1), name="context")

    def attention(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        """The weight of each step, as `(reviews, steps, contexts)`."""
        u = ops.tanh(ops.matmul(inputs, self.kernel) + self.bias)  # (reviews, steps, units)
        return softmax_over_steps(ops.matmul(u, self.context), mask)

    def weighted_sum(self, inputs: Tensor, weights: Tensor) -> Tensor:
        """The layer's output, given the weights that `attention` found."""
        if self.contexts:
            return ops.matmul(ops.transpose(weights, (0, 2, 1)), inputs)
        return ops.sum(weights * inputs, axis=1)

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        return self.weighted_sum(inputs, self.attention(inputs, mask))

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        return None

    def compute_output_shape(self, input_shape: Sequence[int | None]) -> tuple[int | None, ...]:
        return input_shape[0], *([self.contexts] if self.contexts else []), input_shape[-1]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "contexts": self.contexts}

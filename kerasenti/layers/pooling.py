"""k-max pooling."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops

_PADDING_PENALTY = 1e30


@keras.saving.register_keras_serializable("kerasenti")
class KMaxPooling(keras.layers.Layer):
    """Each feature's `k` largest values over time, in the order in which they occur.

    Of equal values the earliest are kept. A text of fewer than `k` words is kept whole, so the
    output has `min(k, steps)` steps, its mask is `mask[:, :k]`, and its padding is zeros.
    """

    def __init__(self, k: int = 8, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(k, int) or k < 1:
            raise ValueError(f"k must be a whole number from 1 up; received {k!r}.")
        self.k = k

    def positions(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        """The steps that each feature keeps, in order, as `(batch, features, kept)`."""
        steps = ops.shape(inputs)[1]
        kept = min(self.k, steps) if isinstance(steps, int) else ops.minimum(self.k, steps)
        inputs = ops.stop_gradient(inputs)
        if mask is not None:
            inputs -= ops.expand_dims(1 - ops.cast(mask, inputs.dtype), -1) * _PADDING_PENALTY
        _, largest = ops.top_k(ops.transpose(inputs, (0, 2, 1)), kept)
        return ops.sort(largest, axis=-1)

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        positions = ops.transpose(self.positions(inputs, mask), (0, 2, 1))
        batch, steps, features = ops.shape(inputs)
        rows = ops.reshape(ops.arange(batch, dtype="int32") * steps, (-1, 1, 1))
        outputs = ops.take(inputs, (rows + positions) * features + ops.arange(features, dtype="int32"))
        if mask is None:
            return outputs
        return outputs * ops.expand_dims(ops.cast(mask[:, : self.k], outputs.dtype), -1)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> Tensor:
        return None if previous_mask is None else previous_mask[:, : self.k]

    def compute_output_shape(self, input_shape: Sequence[int | None]) -> tuple[int | None, ...]:
        batch, steps, features = input_shape
        return batch, None if steps is None else min(self.k, steps), features

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "k": self.k}

"""k-max pooling."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops
from kerasenti.layers.convolution import zero_padding

NEVER_KEPT = -1e30


@keras.saving.register_keras_serializable("kerasenti")
class KMaxPooling(keras.layers.Layer):
    """Each feature's `k` largest values over the steps, in the order in which they occur.

    Of equal values the earliest are kept. A text of fewer than `k` words is kept whole, so the output has
    `min(k, steps)` steps, its mask is `mask[:, :k]`, and its padding is zeros.

    Args:
        k: The number of values kept per feature.

    Example:
        x = KMaxPooling(8)(x, mask=mask)  # (reviews, words, features) -> (reviews, 8, features)
        mask = mask[:, :8]
    """

    def __init__(self, k: int = 8, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(k, int) or k < 1:
            raise ValueError(f"k must be a whole number from 1 up; received {k!r}.")
        self.k = k

    def positions(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        """The steps that each feature keeps, in order, as `(reviews, kept, features)`."""
        steps = ops.shape(inputs)[1]  # A tensor, if the graph is for any length.
        k = min(self.k, steps) if isinstance(steps, int) else ops.minimum(self.k, steps)
        values = ops.transpose(ops.cast(inputs, "float32"), (0, 2, 1))  # (reviews, features, steps)
        if mask is not None:
            values += ops.expand_dims(ops.where(mask, 0.0, NEVER_KEPT), 1)
        _, largest = ops.top_k(values, k, sorted=False)  # (reviews, features, k)
        in_order = ops.cast(ops.sort(ops.cast(largest, "float32")), "int32")  # ONNX sorts only floats.
        return ops.transpose(in_order, (0, 2, 1))

    def keep(self, inputs: Tensor, positions: Tensor, mask: Tensor = None) -> Tensor:
        """The layer's output, given the steps that `positions` found."""
        return zero_padding(ops.take_along_axis(inputs, positions, axis=1), self.compute_mask(inputs, mask))

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        return self.keep(inputs, self.positions(inputs, mask), mask)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> Tensor:
        return None if previous_mask is None else previous_mask[:, : self.k]

    def compute_output_shape(self, input_shape: Sequence[int | None]) -> tuple[int | None, ...]:
        batch, steps, features = input_shape
        return batch, None if steps is None else min(self.k, steps), features

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "k": self.k}

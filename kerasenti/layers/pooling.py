"""k-max pooling."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops

_PADDING_PENALTY = 1e30
_MAX_STEPS = 2.0**22  # Whole numbers this large are still exact as 32-bit floats.


def _insert(descending: Sequence[Tensor], value: Tensor) -> list[Tensor]:
    """One step of an insertion sort, done element by element."""
    merged = []
    for held in descending:
        merged.append(ops.maximum(held, value))
        value = ops.minimum(held, value)
    return [*merged, value]


def _largest(planes: Tensor, k: int) -> Sequence[Tensor]:
    """Element by element, the `k` largest of the planes along axis 0, in descending order."""
    return ops.while_loop(
        lambda step, *best: step < ops.shape(planes)[0],
        lambda step, *best: (step + 1, *_insert(best, planes[step])[:k]),
        (0, *[ops.full_like(planes[0], -2 * _PADDING_PENALTY)] * k),
    )[1:]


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
        """The steps that each feature keeps, in order, as `(batch, kept, features)`.

        `top_k` works through the features one by one. These passes take them all at once, and on a
        CPU core are about three times as fast.
        """
        inputs = ops.stop_gradient(ops.cast(inputs, "float32"))
        if mask is not None:
            inputs -= ops.expand_dims(1 - ops.cast(mask, "float32"), -1) * _PADDING_PENALTY
        planes = ops.transpose(inputs, (1, 0, 2))
        steps = ops.shape(planes)[0]
        # Rank by being above the k-th largest value, then by being equal to it, then by being early.
        above = ops.sign(planes - _largest(planes, self.k)[-1]) * _MAX_STEPS
        ranks = _largest(above - ops.reshape(ops.arange(steps, dtype="float32"), (-1, 1, 1)), self.k)
        descending: list[Tensor] = []
        for rank in ranks:
            descending = _insert(descending, ops.where(rank > 0, _MAX_STEPS - rank, -rank))
        return ops.cast(ops.stack(descending[::-1], axis=1)[:, :steps], "int32")

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        positions = self.positions(inputs, mask)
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

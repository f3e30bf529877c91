"""Convolutions of several widths, computed as table look-ups."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops


@keras.saving.register_keras_serializable("kerasenti")
class ParallelConvolution(keras.layers.Layer):
    """`Conv1D(filters, width, padding="same", activation="relu")` per width, joined on the feature axis.

    Padding reads as zeros and comes out as zeros, so a maximum over time needs no mask.

    `inputs` is either a `(batch, steps, features)` sequence, or a `(words, features)` table with an
    `index` of shape `(batch, steps)` into it. With a table, each distinct word meets each slice of
    the kernel once, however often it occurs.
    """

    def __init__(self, widths: Sequence[int], filters: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not widths or min(widths) < 1:
            raise ValueError(f"widths must be whole numbers from 1 up; received {widths!r}.")
        self.widths, self.filters = list(widths), filters

    def build(self, inputs_shape: Sequence[int]) -> None:
        self.kernels, self.biases = [], []
        for number, width in enumerate(self.widths):
            shape = (width, inputs_shape[-1], self.filters)
            self.kernels.append(
                self.add_weight(shape=shape, initializer="glorot_uniform", name=f"kernel{number}")
            )
            self.biases.append(
                self.add_weight(shape=(self.filters,), initializer="zeros", name=f"bias{number}")
            )

    def call(self, inputs: Tensor, mask: Tensor, index: Tensor = None) -> Tensor:
        batch, steps = ops.shape(mask)
        table = ops.reshape(inputs, (-1, inputs.shape[-1]))
        if index is None:
            index = ops.reshape(ops.arange(batch * steps, dtype="int32"), (batch, steps))
        # Row 0 of the table becomes zeros, for padding and for the steps beyond either end.
        table = ops.pad(table, [[1, 0], [0, 0]])
        margin = max(self.widths) // 2
        index = ops.pad((index + 1) * ops.cast(mask, "int32"), [[0, 0], [margin, margin]])
        outputs = []
        for width, kernel, bias in zip(self.widths, self.kernels, self.biases, strict=True):
            first = margin - (width - 1) // 2
            taps = [
                ops.take(ops.matmul(table, weights), ops.slice(index, (0, start), (batch, steps)), axis=0)
                for start, weights in enumerate(ops.unstack(kernel), start=first)
            ]
            outputs.append(sum(taps[1:], taps[0]) + bias)
        features = ops.relu(ops.concatenate(outputs, axis=-1))
        return features * ops.cast(ops.expand_dims(mask, -1), features.dtype)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        return None

    def compute_output_spec(self, inputs: Tensor, mask: Tensor, index: Tensor = None) -> Tensor:
        return keras.KerasTensor((*mask.shape, len(self.widths) * self.filters), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "widths": list(self.widths), "filters": self.filters}

"""Convolutions of several widths, side by side."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops


def zero_padding(sequence: Tensor, mask: Tensor) -> Tensor:
    """`sequence` with zeros at the steps where `mask`, if there is one, is false."""
    if mask is None:
        return sequence
    return sequence * ops.expand_dims(ops.cast(mask, sequence.dtype), -1)


# The class's own name is registered to the layer of older checkpoints, in stored.py.
@keras.saving.register_keras_serializable("kerasenti", name="ParallelConv1D")
class ParallelConvolution(keras.layers.Layer):
    """A `Conv1D` with ReLU for each width, joined on the feature axis.

    The output has as many steps as the input. Padding is read as zeros and comes out as zeros, so a maximum
    over the steps needs no mask.

    Args:
        widths: The convolutions' widths, in words.
        filters: Filters per width.

    Example:
        x = ParallelConvolution([3, 4, 5], 128)(x, mask=mask)  # (reviews, words, 384)
    """

    def __init__(self, widths: Sequence[int], filters: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not widths or min(widths) < 1:
            raise ValueError(f"widths must be whole numbers from 1 up; received {widths!r}.")
        self.widths, self.filters = list(widths), filters
        self.convolutions = [
            keras.layers.Conv1D(filters, width, padding="same", activation="relu", name=f"conv{number}")
            for number, width in enumerate(widths)
        ]

    @property
    def kernels(self) -> list[Tensor]:
        """For each width, the kernel, as `(width, features, filters)`."""
        return [convolution.kernel for convolution in self.convolutions]

    @property
    def biases(self) -> list[Tensor]:
        """For each width, the filters' biases."""
        return [convolution.bias for convolution in self.convolutions]

    def build(self, input_shape: Sequence[int]) -> None:
        for convolution in self.convolutions:
            convolution.build(input_shape)

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        inputs = zero_padding(inputs, mask)
        features = ops.concatenate([convolution(inputs) for convolution in self.convolutions], axis=-1)
        return zero_padding(features, mask)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        return None

    def compute_output_shape(self, input_shape: Sequence[int | None]) -> tuple[int | None, ...]:
        return *input_shape[:-1], len(self.widths) * self.filters

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "widths": list(self.widths), "filters": self.filters}

"""The layers that checkpoints of formats 1 and 2 name. Keras finds their weights by these class names."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops
from kerasenti.layers.convolution import zero_padding


@keras.saving.register_keras_serializable("kerasenti")
class DistinctWords(keras.layers.Layer):
    """Stands before the embedding, with two outputs. `layers.fast` now finds the distinct words."""

    def call(self, token_ids: Tensor) -> tuple[Tensor, Tensor]:
        return token_ids, token_ids


@keras.saving.register_keras_serializable("kerasenti")
class ParallelConvolution(keras.layers.Layer):
    """`kerasenti.layers.ParallelConvolution`, with its weights in one layer and not in `Conv1D` layers."""

    def __init__(self, widths: Sequence[int], filters: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.widths, self.filters = list(widths), filters

    def build(self, inputs_shape: Sequence[int]) -> None:
        self.kernels, self.biases = [], []
        for width in self.widths:
            self.kernels.append(self.add_weight(shape=(width, inputs_shape[-1], self.filters)))
            self.biases.append(self.add_weight(shape=(self.filters,)))

    def call(self, inputs: Tensor, mask: Tensor, index: Tensor = None) -> Tensor:
        inputs = zero_padding(inputs, mask)
        features = [
            ops.conv(inputs, kernel, padding="same") + bias
            for kernel, bias in zip(self.kernels, self.biases, strict=True)
        ]
        return zero_padding(ops.relu(ops.concatenate(features, axis=-1)), mask)

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        return None

    def compute_output_shape(self, inputs_shape: Sequence[int | None]) -> tuple[int | None, ...]:
        return *inputs_shape[:-1], len(self.widths) * self.filters


class _ZerosAtPadding:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.return_sequences and not (self.dropout or self.recurrent_dropout or self.return_state):
            self.zero_output_for_mask = True


@keras.saving.register_keras_serializable("kerasenti")
class SimpleRNN(_ZerosAtPadding, keras.layers.SimpleRNN):
    """Keras's `SimpleRNN`, whose sequence of outputs has zeros at padding."""


@keras.saving.register_keras_serializable("kerasenti")
class GRU(_ZerosAtPadding, keras.layers.GRU):
    """Keras's `GRU`, whose sequence of outputs has zeros at padding."""


@keras.saving.register_keras_serializable("kerasenti")
class LSTM(_ZerosAtPadding, keras.layers.LSTM):
    """Keras's `LSTM`, whose sequence of outputs has zeros at padding."""

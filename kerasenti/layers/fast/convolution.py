"""Convolutions over words, computed as one matrix product and table look-ups."""

from typing import Any

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops
from kerasenti.layers.convolution import zero_padding
from kerasenti.layers.fast.twin import ON_TENSORFLOW_CPU, Twin, TwinOnWords


class FastConvolution(TwinOnWords):
    """The twin of `ParallelConvolution`.

    A kernel of width w is w matrices, or taps. Each distinct word is multiplied by each tap, and a step's
    output is the sum of w of those products. Where no word repeats, Keras's own convolution is faster.
    """

    def call(self, inputs: Tensor, mask: Tensor) -> Tensor:
        if self.embedding is not None and ON_TENSORFLOW:
            sums = self._sum_taps(*self._tap_products(inputs, mask))
        else:
            sums = self._convolve(inputs if self.embedding is None else self.embedding(inputs), mask)
        return zero_padding(ops.relu(sums + ops.concatenate(self.plain.biases)), mask)

    def _convolve(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs = ops.cast(zero_padding(inputs, mask), self.precision)
        sums = [
            ops.conv(inputs, ops.cast(each, self.precision), padding="same") for each in self.plain.kernels
        ]
        return ops.cast(ops.concatenate(sums, axis=-1), "float32")

    def _tap_products(self, token_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """A row for each distinct word and tap, and each step's rows as `(reviews, steps, taps)`."""
        widths, (batch, steps) = self.plain.widths, ops.shape(mask)
        table, index = self.vectors(token_ids)
        table = ops.pad(table, [[1, 0], [0, 0]])  # Zeros, for padding and for the steps beyond either end.
        taps = ops.transpose(ops.concatenate(self.plain.kernels), (1, 0, 2))  # (features, taps, filters)
        products = self.product(table, ops.reshape(taps, (table.shape[-1], -1)))

        margin = max(widths) // 2
        index = ops.pad((index + 1) * ops.cast(mask, "int32"), [[0, 0], [margin, margin]]) * sum(widths)
        starts = [margin - (width - 1) // 2 + tap for width in widths for tap in range(width)]
        rows = [ops.slice(index, (0, start), (batch, steps)) + tap for tap, start in enumerate(starts)]
        return ops.reshape(products, (-1, self.plain.filters)), ops.stack(rows, axis=-1)

    def _sum_taps(self, products: Tensor, rows: Tensor) -> Tensor:
        """TensorFlow looks rows up and sums them in one operation."""
        import tensorflow as tf

        from kerasenti.layers.fast.rows import traced_segment_sum

        widths, (batch, steps, _) = self.plain.widths, ops.shape(rows)
        width_of_tap = np.repeat(np.arange(len(widths), dtype="int32"), widths)
        segments = tf.range(batch * steps)[:, None] * len(widths) + width_of_tap
        segment_sum = traced_segment_sum(self.plain.filters) if ON_TENSORFLOW_CPU else tf.sparse.segment_sum
        sums = segment_sum(products, ops.reshape(rows, (-1,)), ops.reshape(segments, (-1,)))
        return ops.reshape(sums, (batch, steps, len(widths) * self.plain.filters))


class PortableConvolution(FastConvolution):
    """`FastConvolution` in operations that ONNX has."""

    def _sum_taps(self, products: Tensor, rows: Tensor) -> Tensor:
        taps = (ops.take(products, each, axis=0) for each in ops.unstack(rows, axis=-1))
        sums = [sum((next(taps) for _ in range(width - 1)), next(taps)) for width in self.plain.widths]
        return ops.concatenate(sums, axis=-1)


class FastPooledConvolution(Twin):
    """The twin of `ParallelConvolution` and the `GlobalMaxPooling1D` after it, for TensorFlow on a CPU."""

    def call(self, inputs: Tensor, mask: Tensor) -> Tensor:
        from kerasenti.layers.fast.maxima import traced_maxima  # It imports TensorFlow and Numba.

        inputs, mask = zero_padding(inputs, mask), ops.cast(mask, "bool")
        maxima = [
            traced_maxima(tuple(kernel.shape), self.precision)(inputs, ops.convert_to_tensor(kernel), mask)
            for kernel in self.plain.kernels
        ]
        # Adding a bias and ReLU keep the steps' order, so they can come after the maximum.
        return ops.relu(ops.concatenate(maxima, axis=-1) + ops.concatenate(self.plain.biases))

    def compute_output_spec(self, inputs: Tensor, **_: Any) -> Tensor:
        return keras.KerasTensor((inputs.shape[0], len(self.plain.widths) * self.plain.filters))

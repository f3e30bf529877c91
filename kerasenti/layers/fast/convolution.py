"""Convolutions computed as matrix products and table look-ups."""

from kerasenti.backend import Tensor, ops
from kerasenti.layers.convolution import zero_padding
from kerasenti.layers.fast.twin import TwinOnWords


class FastConvolution(TwinOnWords):
    """The twin of `ParallelConvolution`.

    A kernel of width w is w matrices, or taps. The table of input vectors is multiplied by each tap, and a
    step's output is the sum of w rows of those products.
    """

    def call(self, inputs: Tensor, mask: Tensor) -> Tensor:
        batch, steps = ops.shape(mask)
        if self.embedding is None:
            table = ops.reshape(inputs, (-1, inputs.shape[-1]))
            index = ops.reshape(ops.arange(batch * steps, dtype="int32"), (batch, steps))
        else:
            table, index = self.distinct_vectors(inputs)
        # Row 0 of the table becomes zeros, for padding and for the steps beyond either end.
        table = ops.pad(table, [[1, 0], [0, 0]])
        margin = max(self.plain.widths) // 2
        index = ops.pad((index + 1) * ops.cast(mask, "int32"), [[0, 0], [margin, margin]])
        outputs = []
        for kernel, bias in zip(self.plain.kernels, self.plain.biases, strict=True):
            first = margin - (kernel.shape[0] - 1) // 2
            taps = [
                ops.take(self.product(table, tap), ops.slice(index, (0, start), (batch, steps)), axis=0)
                for start, tap in enumerate(ops.unstack(kernel), start=first)
            ]
            outputs.append(sum(taps[1:], taps[0]) + bias)
        return zero_padding(ops.relu(ops.concatenate(outputs, axis=-1)), mask)

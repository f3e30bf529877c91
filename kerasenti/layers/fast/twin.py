"""What the twins share."""

from typing import Any

from kerasenti.backend import ON_GPU, ON_TENSORFLOW, Tensor, keras, ops

ON_TENSORFLOW_CPU = ON_TENSORFLOW and not ON_GPU

# oneDNN generates code for each new shape of a matrix product, which can take longer than the product.
_ROWS_ROUNDED_TO = 64


class Twin(keras.layers.Layer):
    """Computes what a plain layer does, from that layer's own variables, in less time.

    Args:
        plain: The plain layer, already built.
        precision: The type in which large matrix products are computed. All else stays float32.
    """

    def __init__(self, plain: keras.layers.Layer, precision: str = "float32") -> None:
        super().__init__(dtype="float32")
        self.plain, self.precision = plain, precision
        self.built = True

    def product(self, left: Tensor, right: Tensor) -> Tensor:
        """The product of two matrices, computed in the twin's precision, as float32."""
        result = ops.matmul(ops.cast(left, self.precision), ops.cast(right, self.precision))
        return ops.cast(result, "float32")

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> Tensor:
        return self.plain.compute_mask(inputs, previous_mask) if self.plain.supports_masking else None

    def compute_output_spec(self, inputs: Tensor, **_: Any) -> Tensor:
        return keras.KerasTensor(self.plain.compute_output_shape(inputs.shape))


class TwinOnWords(Twin):
    """A twin whose first step multiplies each input vector by a kernel.

    With `embedding`, the twin takes token ids and does that layer's work too. It then multiplies each
    distinct word of a batch once, however often the word occurs.
    """

    def __init__(self, plain: keras.layers.Layer, precision: str = "float32", embedding: Any = None) -> None:
        super().__init__(plain, precision)
        self.embedding = embedding

    def vectors(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """`(table, index)`, such that `table[index]` is the plain layer's input. For TensorFlow only."""
        batch, steps = ops.shape(inputs)[:2]
        if self.embedding is None:
            table, index = ops.reshape(inputs, (-1, inputs.shape[-1])), ops.arange(batch * steps)
        else:
            words = ops.reshape(ops.cast(inputs, "int32"), (-1,))
            words, index = ops.unique(words, sorted=False, return_inverse=True)
            spare = _ROWS_ROUNDED_TO - ops.shape(words)[0] % _ROWS_ROUNDED_TO
            table = self.embedding(ops.pad(words, [[0, spare]]))
        return table, ops.reshape(ops.cast(index, "int32"), (batch, steps))

    def compute_output_spec(self, inputs: Tensor, **_: Any) -> Tensor:
        if self.embedding is not None:
            inputs = self.embedding.compute_output_spec(inputs)
        return super().compute_output_spec(inputs)

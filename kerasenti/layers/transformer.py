"""BERT's two kinds of layer, composed of stock Keras layers."""

from collections.abc import Callable, Sequence
from typing import Any

from kerasenti.backend import Tensor, keras, ops

layers = keras.layers


@keras.saving.register_keras_serializable("kerasenti")
class BertEmbedding(keras.layers.Layer):
    """Token plus position plus first-segment vectors, normalised.

    Args:
        vocab_size: The number of word pieces.
        width: The length of a piece's vector.
        positions: The number of position vectors.
        offset: The first position. RoBERTa's is not 0.
        epsilon: Layer normalisation's epsilon.

    Example:
        x = BertEmbedding(21128, 768, 512)(token_ids)  # (reviews, pieces, 768)
    """

    def __init__(
        self,
        vocab_size: int,
        width: int,
        positions: int,
        offset: int = 0,
        epsilon: float = 1e-12,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._arguments = {
            "vocab_size": vocab_size,
            "width": width,
            "positions": positions,
            "offset": offset,
            "epsilon": epsilon,
        }
        self.width, self.offset = width, offset
        self.tokens = self.add_weight(shape=(vocab_size, width), initializer="zeros", name="tokens")
        self.positions = self.add_weight(shape=(positions, width), initializer="zeros", name="positions")
        self.segment = self.add_weight(shape=(width,), initializer="zeros", name="segment")
        self.norm = layers.LayerNormalization(epsilon=epsilon, name="norm")
        self.norm.build((None, None, width))
        self.built = True

    def call(self, token_ids: Tensor) -> Tensor:
        places = ops.arange(ops.shape(token_ids)[1], dtype="int32") + self.offset
        places = ops.minimum(places, self.positions.shape[0] - 1)  # Only padding can lie further on.
        vectors = ops.take(self.tokens, token_ids, axis=0)
        return self.norm(vectors + (ops.take(self.positions, places, axis=0) + self.segment))

    def compute_output_spec(self, token_ids: Tensor) -> Tensor:
        return keras.KerasTensor((*token_ids.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self._arguments}


@keras.saving.register_keras_serializable("kerasenti")
class TransformerBlock(keras.layers.Layer):
    """Self-attention and a feed-forward network, each added to its input and then normalised.

    Args:
        width: The length of a piece's state.
        heads: The number of attention heads.
        inner_width: The width of the feed-forward network's hidden layer.
        epsilon: Layer normalisation's epsilon.
        dropout: The share of features dropped from each of the two results, in training.
        attention_dropout: The share of attention weights dropped, in training.

    Example:
        x = TransformerBlock(768, heads=12, inner_width=3072)(x, mask=mask)  # (reviews, pieces, 768)
    """

    def __init__(
        self,
        width: int,
        heads: int,
        inner_width: int,
        epsilon: float = 1e-12,
        dropout: float = 0.1,
        attention_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._arguments = {
            "width": width,
            "heads": heads,
            "inner_width": inner_width,
            "epsilon": epsilon,
            "dropout": dropout,
            "attention_dropout": attention_dropout,
        }
        self.width, self.heads = width, heads

        def dense(inputs: int, outputs: int, name: str) -> Any:
            layer = layers.Dense(outputs, kernel_initializer="zeros", name=name)
            layer.build((None, inputs))
            return layer

        def norm(name: str) -> Any:
            layer = layers.LayerNormalization(epsilon=epsilon, name=name)
            layer.build((None, width))
            return layer

        self.query = dense(width, width, "query")
        self.key = dense(width, width, "key")
        self.value = dense(width, width, "value")
        self.mix = dense(width, width, "mix")
        self.mix_norm = norm("mix_norm")
        self.expand = dense(width, inner_width, "expand")
        self.contract = dense(inner_width, width, "contract")
        self.contract_norm = norm("contract_norm")
        self.dropout = layers.Dropout(dropout, name="dropout")
        self.weight_dropout = layers.Dropout(attention_dropout, name="weight_dropout")
        self.built = True

    def call(self, inputs: Tensor, mask: Tensor, training: bool = False) -> Tensor:
        return self.transform(inputs, mask, training, lambda layer, x: layer(x))

    def transform(
        self, inputs: Tensor, mask: Tensor, training: bool, dense: Callable[[Any, Tensor], Tensor]
    ) -> Tensor:
        """The block's output, where `dense(layer, x)` applies each Dense layer."""
        batch, steps = ops.shape(mask)
        size = self.width // self.heads
        # Dense layers see one row per token: their gradient is then a single matrix product.
        x = ops.reshape(inputs, (-1, self.width))

        def by_head(rows: Tensor) -> Tensor:  # (reviews, heads, pieces, size)
            return ops.transpose(ops.reshape(rows, (batch, steps, self.heads, size)), (0, 2, 1, 3))

        queries = by_head(dense(self.query, x) * size**-0.5)
        keys = by_head(dense(self.key, x))
        values = by_head(dense(self.value, x))
        scores = ops.einsum("bhqd,bhkd->bhqk", queries, keys)
        scores += ops.reshape(ops.cast(mask, scores.dtype) - 1, (batch, 1, 1, steps)) * 1e9
        mixed = ops.matmul(self.weight_dropout(ops.softmax(scores), training=training), values)
        mixed = ops.reshape(ops.transpose(mixed, (0, 2, 1, 3)), (-1, self.width))
        x = self.mix_norm(x + self.dropout(dense(self.mix, mixed), training=training))

        inner = ops.gelu(dense(self.expand, x), approximate=False)
        x = self.contract_norm(x + self.dropout(dense(self.contract, inner), training=training))
        return ops.reshape(x, (batch, steps, self.width))

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> None:
        return None

    def compute_output_shape(self, inputs_shape: Sequence[int | None]) -> Sequence[int | None]:
        return inputs_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self._arguments}

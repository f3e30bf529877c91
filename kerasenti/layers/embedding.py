"""Word vectors weighted by a lexicon."""

from typing import Any

import numpy as np

from kerasenti.backend import Tensor, keras, ops


@keras.saving.register_keras_serializable("kerasenti")
class WordEmbedding(keras.layers.Layer):
    """Each word's vector times its sentiment weight (SLCABG, eq. 2). The weights are never trained.

    Args:
        vocab_size: The number of token ids. Id 0 is padding, and id 1 is any unknown word.
        width: The length of a word's vector.

    Example:
        embedding = WordEmbedding.from_vectors(vectors, sentiment=lexicon_weights)
        x = embedding(token_ids)  # (reviews, words) -> (reviews, words, width)
    """

    def __init__(self, vocab_size: int, width: int, **kwargs: Any) -> None:
        super().__init__(**{"name": "embedding", **kwargs})
        self.vocab_size, self.width = vocab_size, width
        self.vectors = self.add_weight(shape=(vocab_size, width), initializer="zeros", name="vectors")
        self.sentiment = self.add_weight(
            shape=(vocab_size, 1), initializer="ones", trainable=False, name="sentiment"
        )
        self.built = True

    @classmethod
    def from_vectors(
        cls, vectors: np.ndarray, sentiment: np.ndarray | None = None, trainable: bool = True
    ) -> WordEmbedding:
        """The layer for a table with one row per id, and optionally one weight per id."""
        layer = cls(*vectors.shape)
        layer.vectors.assign(vectors)
        if sentiment is not None:
            layer.sentiment.assign(np.reshape(sentiment, (-1, 1)))
        layer.trainable = trainable
        return layer

    def call(self, token_ids: Tensor) -> Tensor:
        token_ids = ops.cast(token_ids, "int32")  # A `keras.Input` is float32 by default.
        vectors = ops.take(self.vectors, token_ids, axis=0)  # (reviews, words, width)
        weights = ops.take(self.sentiment, token_ids, axis=0)  # (reviews, words, 1); 1 outside the lexicon
        return vectors * weights

    def compute_output_spec(self, token_ids: Tensor) -> Tensor:
        return keras.KerasTensor((*token_ids.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "vocab_size": self.vocab_size, "width": self.width}

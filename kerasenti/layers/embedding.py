"""Word vectors weighted by a lexicon, and the step that finds a batch's distinct words."""

from typing import Any

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops


@keras.saving.register_keras_serializable("kerasenti")
class WordEmbedding(keras.layers.Layer):
    """Each word's vector times its sentiment weight (SLCABG, eq. 2). The weights are never trained."""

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
    ) -> "WordEmbedding":
        """The layer for a table with one row per id, and optionally one weight per id."""
        layer = cls(*vectors.shape)
        layer.vectors.assign(vectors)
        if sentiment is not None:
            layer.sentiment.assign(np.reshape(sentiment, (-1, 1)))
        layer.trainable = trainable
        return layer

    def call(self, token_ids: Tensor) -> Tensor:
        return ops.take(self.vectors, token_ids, axis=0) * ops.take(self.sentiment, token_ids, axis=0)

    def compute_output_spec(self, token_ids: Tensor) -> Tensor:
        return keras.KerasTensor((*token_ids.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "vocab_size": self.vocab_size, "width": self.width}


@keras.saving.register_keras_serializable("kerasenti")
class DistinctWords(keras.layers.Layer):
    """Returns `(words, index)` such that `words[index]` is the batch of ids.

    JAX compiles for fixed shapes, so there `words` is the whole batch, flattened.
    """

    def call(self, token_ids: Tensor) -> tuple[Tensor, Tensor]:
        words = ops.reshape(token_ids, (-1,))
        if ON_TENSORFLOW:
            words, index = ops.unique(words, sorted=False, return_inverse=True)
        else:
            index = ops.arange(ops.shape(words)[0])
        return words, ops.reshape(ops.cast(index, "int32"), ops.shape(token_ids))

    def compute_output_spec(self, token_ids: Tensor) -> tuple[Tensor, Tensor]:
        return keras.KerasTensor((None,), token_ids.dtype), keras.KerasTensor(token_ids.shape, "int32")

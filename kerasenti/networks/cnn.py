"""The convolutional comparison networks."""

from collections.abc import Sequence

from kerasenti.backend import keras
from kerasenti.layers import WordEmbedding
from kerasenti.networks.blocks import attend, classify, convolve_words, word_inputs


def build_cnn(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: float = 0.5,
    widths: Sequence[int] = (3, 4, 5),
    filters: int = 128,
) -> keras.Model:
    """Convolution and each filter's maximum."""
    token_ids, mask = word_inputs()
    x = convolve_words(embedding, token_ids, mask, widths, filters)
    x = keras.layers.GlobalMaxPooling1D(name="pooling")(x)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="cnn")


def build_cnn_attention(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: float = 0.5,
    widths: Sequence[int] = (3, 4, 5),
    filters: int = 128,
    attention_units: int = 128,
) -> keras.Model:
    """Convolution, with attention in place of the maximum."""
    token_ids, mask = word_inputs()
    x = attend(convolve_words(embedding, token_ids, mask, widths, filters), mask, attention_units)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="cnn_attention")

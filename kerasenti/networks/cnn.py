"""The convolutional comparison networks."""

from kerasenti.networks.blocks import attend, classify, word_inputs
from kerasenti.networks.hyperparameters import AttentionUnits, Dropout, Filters, Widths
from kerasenti.networks.lazy import Model, WordEmbedding, keras, layers


def build_cnn(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.5,
    widths: Widths = (3, 4, 5),
    filters: Filters = 128,
) -> Model:
    """Convolution and max pooling.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the output.
        widths: The convolutions' widths, in words.
        filters: Filters per width.

    Example:
        build_cnn(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    token_ids, mask = word_inputs()  # (reviews, words)
    x = embedding(token_ids)  # (reviews, words, width)
    x = layers.ParallelConvolution(widths, filters, name="convolution")(x, mask=mask)  # (reviews, words, 384)
    x = keras.layers.GlobalMaxPooling1D(name="pooling")(x)  # (reviews, 384)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="cnn")


def build_cnn_attention(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.5,
    widths: Widths = (3, 4, 5),
    filters: Filters = 128,
    attention_units: AttentionUnits = 128,
) -> Model:
    """Convolution and attention.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the output.
        widths: The convolutions' widths, in words.
        filters: Filters per width.
        attention_units: The width of the attention layer.

    Example:
        build_cnn_attention(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    token_ids, mask = word_inputs()  # (reviews, words)
    x = embedding(token_ids)  # (reviews, words, width)
    x = layers.ParallelConvolution(widths, filters, name="convolution")(x, mask=mask)  # (reviews, words, 384)
    x = attend(x, mask, attention_units)  # (reviews, 384)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="cnn_attention")

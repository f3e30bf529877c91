"""BiLSTM-CNN (Lee, Wang, Zhang and Song, 2024), and its one-direction variant."""

from typing import Annotated, Literal

from pydantic import Field

from kerasenti.networks.blocks import classify, recur, word_inputs
from kerasenti.networks.hyperparameters import Dropout, Filters, Units, Widths
from kerasenti.networks.lazy import Model, WordEmbedding, keras, layers

Activation = Annotated[Literal["tanh", "sigmoid"], Field(description="The LSTM's activation")]
DenseUnits = Annotated[int, Field(ge=1, le=4096, description="Width of the dense layer")]


def build_bilstm_cnn(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.5,
    units: Units = 128,
    activation: Activation = "tanh",
    widths: Widths = (3, 4, 5),
    filters: Filters = 128,
    dense_units: DenseUnits = 128,
) -> Model:
    """Fine-tuned CBOW vectors, BiLSTM, convolution, max pooling (Lee et al. 2024).

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the output.
        units: Recurrent units per direction.
        activation: The LSTM's activation. Its gates are always sigmoids.
        widths: The convolutions' widths, in words.
        filters: Filters per width.
        dense_units: The width of the dense layer.

    Example:
        build_bilstm_cnn(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    token_ids, mask = word_inputs()  # (reviews, words)
    x = embedding(token_ids)  # (reviews, words, width)
    x = recur(x, mask, "bilstm", units, activation=activation, return_sequences=True)  # (reviews, words, 256)
    x = layers.ParallelConvolution(widths, filters, name="convolution")(x, mask=mask)  # (reviews, words, 384)
    x = keras.layers.GlobalMaxPooling1D(name="pooling")(x)  # (reviews, 384)
    x = keras.layers.Dense(dense_units, activation="relu", name="dense")(x)  # (reviews, 128)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="bilstm_cnn")


def build_lstm_cnn(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.5,
    units: Units = 128,
    activation: Activation = "tanh",
    widths: Widths = (3, 4, 5),
    filters: Filters = 128,
    dense_units: DenseUnits = 128,
) -> Model:
    """bilstm-cnn with one direction.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the output.
        units: Recurrent units per direction.
        activation: The LSTM's activation. Its gates are always sigmoids.
        widths: The convolutions' widths, in words.
        filters: Filters per width.
        dense_units: The width of the dense layer.

    Example:
        build_lstm_cnn(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    token_ids, mask = word_inputs()  # (reviews, words)
    x = embedding(token_ids)  # (reviews, words, width)
    x = recur(x, mask, "lstm", units, activation=activation, return_sequences=True)  # (reviews, words, 128)
    x = layers.ParallelConvolution(widths, filters, name="convolution")(x, mask=mask)  # (reviews, words, 384)
    x = keras.layers.GlobalMaxPooling1D(name="pooling")(x)  # (reviews, 384)
    x = keras.layers.Dense(dense_units, activation="relu", name="dense")(x)  # (reviews, 128)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="lstm_cnn")

"""BiLSTM-CNN (Lee, Wang, Zhang and Song, 2024), and its one-direction variant."""

from collections.abc import Sequence
from functools import partial

from kerasenti.backend import keras
from kerasenti.layers import ParallelConvolution, WordEmbedding
from kerasenti.networks.blocks import classify, recur, word_inputs


def build_bilstm_cnn(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: float = 0.5,
    units: int = 128,
    activation: str = "tanh",
    widths: Sequence[int] = (3, 4, 5),
    filters: int = 128,
    dense_units: int = 128,
    bidirectional: bool = True,
) -> keras.Model:
    """Word vectors, BiLSTM, convolution, max pooling, a dense layer, dropout and a sigmoid."""
    kind = "bilstm" if bidirectional else "lstm"
    token_ids, mask = word_inputs()
    x = recur(embedding(token_ids), mask, kind, units, activation=activation, return_sequences=True)
    x = ParallelConvolution(widths, filters, name="convolution")(x, mask=mask)
    x = keras.layers.GlobalMaxPooling1D(name="pooling")(x)
    x = keras.layers.Dense(dense_units, activation="relu", name="dense")(x)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name=f"{kind}_cnn")


build_lstm_cnn = partial(build_bilstm_cnn, bidirectional=False)

"""SLCABG and BiLSTM-CNN as one would first write them in Keras: stock layers, and one fixed length."""

import time
from collections.abc import Sequence

import keras
import numpy as np
from keras import layers

BATCH_SIZE = 128


def convolve(x: keras.KerasTensor) -> keras.KerasTensor:
    widths = [layers.Conv1D(128, width, padding="same", activation="relu")(x) for width in (3, 4, 5)]
    return layers.Concatenate()(widths)


def slcabg(token_ids: keras.KerasTensor, table_shape: tuple[int, int]) -> keras.KerasTensor:
    x = convolve(layers.Embedding(*table_shape, trainable=False)(token_ids))
    x = layers.SpatialDropout1D(0.4)(layers.MaxPooling1D(3, strides=1, padding="same")(x))
    x = layers.Bidirectional(layers.GRU(64, return_sequences=True))(x)
    scores = layers.Dense(1, use_bias=False)(layers.Dense(128, activation="tanh")(x))
    return layers.Dropout(0.4)(keras.ops.sum(layers.Softmax(axis=1)(scores) * x, axis=1))


def bilstm_cnn(token_ids: keras.KerasTensor, table_shape: tuple[int, int]) -> keras.KerasTensor:
    x = layers.Embedding(*table_shape)(token_ids)
    x = layers.Bidirectional(layers.LSTM(128, return_sequences=True))(x)
    x = layers.GlobalMaxPooling1D()(convolve(x))
    return layers.Dropout(0.5)(layers.Dense(128, activation="relu")(x))


def reviews_a_second(
    model: str,
    table_shape: tuple[int, int],
    rows: Sequence[Sequence[int]],
    targets: np.ndarray,
    length: int,
    steps: int,
) -> float:
    """In CPU time, once compiled. With fixed padding every step costs the same, so a few are enough."""
    token_ids = keras.Input((length,), dtype="int32")
    features = {"slcabg": slcabg, "bilstm-cnn": bilstm_cnn}[model](token_ids, table_shape)
    network = keras.Model(token_ids, layers.Dense(1, activation="sigmoid")(features))
    network.compile("adam", "binary_crossentropy", metrics=["accuracy"])

    chosen = np.random.default_rng(0).integers(len(rows), size=(steps + 1) * BATCH_SIZE)
    x = keras.utils.pad_sequences([rows[row] for row in chosen], length, truncating="post")
    ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: ends.append(time.process_time())
    )
    network.fit(x, targets[chosen], BATCH_SIZE, callbacks=[clock], verbose=0)
    return steps * BATCH_SIZE / (ends[-1] - ends[0])

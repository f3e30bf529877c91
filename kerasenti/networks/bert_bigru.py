"""Bert-BiGRU-Softmax (Liu, Lu, Yang and Mao, 2020), and its BiLSTM variant."""

from functools import partial

from kerasenti.backend import keras
from kerasenti.networks.blocks import attend, drop_features, recur


def build_bert_bigru(
    encoder: keras.Model,
    num_classes: int = 2,
    *,
    dropout: float = 0.1,
    units: int = 128,
    attention_units: int = 128,
    recurrent: str = "bigru",
    dimensions: int = 0,
) -> keras.Model:
    """BERT's states, BiGRU, attention and a softmax, on the inputs of `encoder`.

    With `dimensions`, each product dimension has its own attention and softmax, and the output is
    `(batch, dimensions, num_classes)`.
    """
    _, mask = encoder.inputs
    states = recur(drop_features(encoder.outputs[0], dropout), mask, recurrent, units, return_sequences=True)
    outputs = []
    for suffix in [f"_{number}" for number in range(dimensions)] or [""]:
        x = attend(states, mask, attention_units, name=f"attention{suffix}")
        x = keras.layers.Dropout(dropout, name=f"dropout{suffix}")(x)
        outputs.append(
            keras.layers.Dense(num_classes, activation="softmax", name=f"probabilities{suffix}")(x)
        )
    output = keras.ops.stack(outputs, axis=1) if dimensions else outputs[0]
    return keras.Model(encoder.inputs, output, name=f"bert_{recurrent}")


build_bert_bilstm = partial(build_bert_bigru, recurrent="bilstm")

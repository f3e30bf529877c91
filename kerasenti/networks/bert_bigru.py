"""Bert-BiGRU-Softmax (Liu, Lu, Yang and Mao, 2020), and its BiLSTM variant."""

from functools import partial

from kerasenti.backend import Tensor, keras, ops
from kerasenti.layers import AttentionPooling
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

    With `dimensions`, the output is `(batch, dimensions, num_classes)`, and class 0 is "not mentioned".
    """
    _, mask = encoder.inputs
    x = recur(drop_features(encoder.outputs[0], dropout), mask, recurrent, units, return_sequences=True)
    if dimensions:
        output = _per_dimension(x, mask, dimensions, num_classes, attention_units, dropout)
    else:
        x = keras.layers.Dropout(dropout, name="dropout")(attend(x, mask, attention_units))
        output = keras.layers.Dense(num_classes, activation="softmax", name="probabilities")(x)
    return keras.Model(encoder.inputs, output, name=f"bert_{recurrent}")


def _per_dimension(
    x: Tensor, mask: Tensor, dimensions: int, classes: int, units: int, dropout: float
) -> Tensor:
    """Each dimension has its own attention and detector.

    The polarity layer is shared, so rare dimensions gain.
    """
    x = AttentionPooling(units, contexts=dimensions, name="attention")(x, mask=mask)
    x = keras.layers.Dropout(dropout, name="dropout")(x)
    detector = keras.layers.EinsumDense("bdf,df->bd", (dimensions,), "sigmoid", "d", name="mentioned")
    mentioned = ops.expand_dims(detector(x), -1)
    polarity = keras.layers.Dense(classes - 1, activation="softmax", name="polarity")(x)
    return ops.concatenate([1 - mentioned, mentioned * polarity], axis=-1)


build_bert_bilstm = partial(build_bert_bigru, recurrent="bilstm")

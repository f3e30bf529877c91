"""Bert-BiGRU-Softmax (Liu, Lu, Yang and Mao, 2020), and its BiLSTM variant."""

from kerasenti.networks.blocks import attend, drop_features, recur
from kerasenti.networks.hyperparameters import AttentionUnits, Dropout, Units
from kerasenti.networks.lazy import Model, keras


def _bert_recurrent(
    kind: str, encoder: Model, num_classes: int, dropout: float, units: int, attention_units: int
) -> Model:
    _, mask = encoder.inputs  # (reviews, pieces)
    x = encoder.outputs[0]  # (reviews, pieces, 768): each word piece in its context
    x = drop_features(x, dropout)
    x = recur(x, mask, kind, units, return_sequences=True)  # (reviews, pieces, 256)
    x = attend(x, mask, attention_units)  # (reviews, 256)
    x = keras.layers.Dropout(dropout, name="dropout")(x)
    probabilities = keras.layers.Dense(num_classes, activation="softmax", name="probabilities")(x)
    return keras.Model(encoder.inputs, probabilities, name=f"bert_{kind}")


def build_bert_bigru(
    encoder: Model,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.1,
    units: Units = 128,
    attention_units: AttentionUnits = 128,
) -> Model:
    """Contextual BERT, BiGRU, attention, softmax (Liu et al. 2020).

    Args:
        encoder: A model from `[inputs, padding_mask]` to BERT's states, `(reviews, pieces, width)`.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.
        attention_units: The width of the attention layer.

    Example:
        build_bert_bigru(encoder, num_classes=2).summary()
    """
    return _bert_recurrent("bigru", encoder, num_classes, dropout, units, attention_units)


def build_bert_bilstm(
    encoder: Model,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.1,
    units: Units = 128,
    attention_units: AttentionUnits = 128,
) -> Model:
    """bert-bigru with a BiLSTM.

    Args:
        encoder: A model from `[inputs, padding_mask]` to BERT's states, `(reviews, pieces, width)`.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.
        attention_units: The width of the attention layer.

    Example:
        build_bert_bilstm(encoder, num_classes=2).summary()
    """
    return _bert_recurrent("bilstm", encoder, num_classes, dropout, units, attention_units)

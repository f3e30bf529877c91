"""The dimension-aware model: Bert-BiGRU with one output for each dimension of a product."""

from kerasenti.networks.blocks import drop_features, recur
from kerasenti.networks.hyperparameters import AttentionUnits, Dropout, Units
from kerasenti.networks.lazy import Model, keras, layers, ops


def dimension_aware(
    encoder: Model,
    num_classes: int,
    dimensions: int,
    kind: str,
    *,
    dropout: Dropout = 0.1,
    units: Units = 128,
    attention_units: AttentionUnits = 128,
) -> Model:
    """For each dimension, whether a review mentions it, and with which polarity.

    Each dimension has its own attention and its own detector. They share the polarity layer, so rare
    dimensions learn from common ones. The output is `(reviews, dimensions, num_classes)`.

    Args:
        encoder: A model from `[inputs, padding_mask]` to BERT's states, `(reviews, pieces, width)`.
        num_classes: The number of classes. Class 0 is "not mentioned", and the rest are polarities.
        dimensions: The number of dimensions.
        kind: The recurrent layer: `bigru` or `bilstm`.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.
        attention_units: The width of the attention layer.

    Example:
        dimension_aware(encoder, num_classes=4, dimensions=18, kind="bigru").summary()
    """
    _, mask = encoder.inputs  # (reviews, pieces)
    x = encoder.outputs[0]  # (reviews, pieces, 768)
    x = drop_features(x, dropout)
    x = recur(x, mask, kind, units, return_sequences=True)  # (reviews, pieces, 256)
    attention = layers.AttentionPooling(attention_units, contexts=dimensions, name="attention")
    x = attention(x, mask=mask)  # (reviews, dimensions, 256)
    x = keras.layers.Dropout(dropout, name="dropout")(x)
    detector = keras.layers.EinsumDense("bdf,df->bd", (dimensions,), "sigmoid", "d", name="mentioned")
    mentioned = ops.expand_dims(detector(x), -1)  # (reviews, dimensions, 1)
    polarity = keras.layers.Dense(num_classes - 1, activation="softmax", name="polarity")(x)
    probabilities = ops.concatenate([1 - mentioned, mentioned * polarity], axis=-1)
    return keras.Model(encoder.inputs, probabilities, name=f"bert_{kind}")

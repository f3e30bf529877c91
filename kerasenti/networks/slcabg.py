"""SLCABG (Yang, Li, Wang and Sherratt, 2020)."""

from typing import Annotated, Literal

from pydantic import Field

from kerasenti.networks.blocks import attend, classify, drop_features, recur, word_inputs
from kerasenti.networks.hyperparameters import AttentionUnits, Dropout, Filters, Units, Widths
from kerasenti.networks.lazy import Model, WordEmbedding, keras, layers
from kerasenti.settings.conditions import OnlyWhen
from kerasenti.support.errors import unknown

Pooling = Annotated[
    Literal["kmax", "window", "global"],
    Field(description="The kind of pooling; the SLCABG paper can be read in three ways"),
]
K = Annotated[int, Field(ge=1, le=64, description="Values that kmax pooling keeps per filter")]
Window = Annotated[int, Field(ge=1, le=64, description="Width of window pooling")]


def build_slcabg(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.4,
    convolution: Annotated[bool, Field(description="Use the convolution and its pooling")] = True,
    widths: Annotated[Widths, OnlyWhen(convolution=True)] = (3, 4, 5),
    filters: Annotated[Filters, OnlyWhen(convolution=True)] = 128,
    pooling: Annotated[Pooling, OnlyWhen(convolution=True)] = "kmax",
    k: Annotated[K, OnlyWhen(convolution=True, pooling="kmax")] = 8,
    window: Annotated[Window, OnlyWhen(convolution=True, pooling="window")] = 3,
    bigru: Annotated[bool, Field(description="Use the BiGRU")] = True,
    units: Annotated[Units, OnlyWhen(bigru=True)] = 64,
    attention: Annotated[bool, Field(description="Use attention")] = True,
    attention_units: Annotated[AttentionUnits, OnlyWhen(attention=True)] = 128,
) -> Model:
    """Lexicon-weighted vectors, convolution, k-max pooling, BiGRU, attention (Yang et al. 2020).

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the BiGRU, and again before the output.
        convolution: If false, the word vectors go straight to the BiGRU, with no pooling.
        widths: The convolutions' widths, in words.
        filters: Filters per width.
        pooling: The paper can be read three ways. `kmax` is its name for the layer, `window` is its
            eqs. 5-6, and `global` is the authors' code, which leaves the BiGRU and attention one step.
        k: The values that `kmax` keeps per filter.
        window: The width of the sliding maximum of `window`.
        bigru: If false, attention reads the pooled features.
        units: GRU units per direction.
        attention: If false, a review's vector is the BiGRU's last states or, with no BiGRU either, the
            mean of the steps.
        attention_units: The width of the attention layer.

    Example:
        embedding = WordEmbedding.from_vectors(vectors, lexicon_weights)
        build_slcabg(embedding, num_classes=2, pooling="window").summary()
    """
    token_ids, padding_mask = word_inputs()  # (reviews, words)
    mask = padding_mask
    x = embedding(token_ids)  # (reviews, words, width), times each word's lexicon weight (eq. 2)

    if convolution:
        # (reviews, words, 384): 128 filters for each of the three widths
        x = layers.ParallelConvolution(widths, filters, name="convolution")(x, mask=mask)
        if pooling == "kmax":
            x = layers.KMaxPooling(k, name="pooling")(x, mask=mask)  # (reviews, k, 384)
            mask = mask[:, :k]
        elif pooling == "window":  # (reviews, words, 384)
            x = keras.layers.MaxPooling1D(window, strides=1, padding="same", name="pooling")(x)
        elif pooling == "global":
            x = keras.layers.GlobalMaxPooling1D(keepdims=True, name="pooling")(x)  # (reviews, 1, 384)
            mask = mask[:, :1]
        else:
            raise unknown("pooling", pooling, ("kmax", "window", "global"))

    x = drop_features(x, dropout)
    if bigru:
        x = recur(x, mask, "bigru", units, return_sequences=attention)  # (reviews, steps, 128)
    if attention:
        x = attend(x, mask, attention_units)  # (reviews, 128), eqs. 9-11
    elif not bigru:
        x = keras.layers.GlobalAveragePooling1D(name="mean")(x, mask=mask)
    return keras.Model([token_ids, padding_mask], classify(x, num_classes, dropout), name="slcabg")

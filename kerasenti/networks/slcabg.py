"""SLCABG (Yang, Li, Wang and Sherratt, 2020)."""

from collections.abc import Sequence

from kerasenti.backend import keras
from kerasenti.layers import KMaxPooling, WordEmbedding
from kerasenti.networks.blocks import attend, classify, convolve_words, drop_features, recur, word_inputs
from kerasenti.support.errors import unknown


def build_slcabg(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: float = 0.4,
    widths: Sequence[int] = (3, 4, 5),
    filters: int = 128,
    pooling: str = "kmax",
    k: int = 8,
    window: int = 3,
    units: int = 64,
    attention_units: int = 128,
) -> keras.Model:
    """Lexicon-weighted vectors, convolution, pooling, BiGRU, attention and a sigmoid.

    The paper's pooling can be read three ways: `kmax` is its name, `window` is its eqs. 5-6, and
    `global` is the authors' code, which leaves the BiGRU one step and makes attention inert.
    """
    token_ids, padding_mask = word_inputs()
    x = convolve_words(embedding, token_ids, padding_mask, widths, filters)
    if pooling == "kmax":
        x, mask = KMaxPooling(k, name="pooling")(x, mask=padding_mask), padding_mask[:, :k]
    elif pooling == "window":
        x, mask = (
            keras.layers.MaxPooling1D(window, strides=1, padding="same", name="pooling")(x),
            padding_mask,
        )
    elif pooling == "global":
        x, mask = keras.layers.GlobalMaxPooling1D(keepdims=True, name="pooling")(x), padding_mask[:, :1]
    else:
        raise unknown("pooling", pooling, ("kmax", "window", "global"))
    x = recur(drop_features(x, dropout), mask, "bigru", units, return_sequences=True)
    x = attend(x, mask, attention_units)
    return keras.Model([token_ids, padding_mask], classify(x, num_classes, dropout), name="slcabg")

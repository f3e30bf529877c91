"""The blocks that networks are made of."""

from collections.abc import Sequence
from typing import Any

from kerasenti.backend import Tensor, explicit_masks, keras
from kerasenti.layers import AttentionPooling, DistinctWords, ParallelConvolution, WordEmbedding
from kerasenti.layers.recurrent import GRU, LSTM, SimpleRNN
from kerasenti.support.errors import unknown

_CELLS: dict[str, Any] = {"rnn": SimpleRNN, "gru": GRU, "lstm": LSTM}


def word_inputs() -> tuple[Tensor, Tensor]:
    """Token ids of any length, and the mask that is false at padding."""
    return (
        keras.Input((None,), dtype="int32", name="token_ids"),
        keras.Input((None,), dtype="bool", name="padding_mask"),
    )


def convolve_words(
    embedding: WordEmbedding, token_ids: Tensor, mask: Tensor, widths: Sequence[int], filters: int
) -> Tensor:
    """Embedding and convolution with ReLU, computed once per distinct word in the batch."""
    words, index = DistinctWords(name="distinct_words")(token_ids)
    return ParallelConvolution(widths, filters, name="convolution")(embedding(words), mask=mask, index=index)


def drop_features(x: Tensor, dropout: float) -> Tensor:
    """Dropout on a sequence, with the same features dropped at every step of a review."""
    return keras.layers.SpatialDropout1D(dropout, name="feature_dropout")(x)


def recur(x: Tensor, mask: Tensor, kind: str, units: int, **options: Any) -> Tensor:
    """A recurrent layer: `rnn`, `gru` or `lstm`, with `bi` in front for both directions."""
    cell = kind.removeprefix("bi")
    if cell not in _CELLS:
        raise unknown("recurrent layer", kind, [prefix + name for name in _CELLS for prefix in ("", "bi")])
    layer = _CELLS[cell](units, name=cell, **options)
    with explicit_masks():
        return (layer if cell == kind else keras.layers.Bidirectional(layer, name=kind))(x, mask=mask)


def attend(x: Tensor, mask: Tensor, units: int) -> Tensor:
    return AttentionPooling(units, name="attention")(x, mask=mask)


def classify(x: Tensor, num_classes: int, dropout: float) -> Tensor:
    """Dropout, then one sigmoid unit for two classes or a softmax for more."""
    x = keras.layers.Dropout(dropout, name="dropout")(x)
    if num_classes == 2:
        return keras.layers.Dense(1, activation="sigmoid", name="probabilities")(x)
    return keras.layers.Dense(num_classes, activation="softmax", name="probabilities")(x)

"""The blocks that networks are made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from kerasenti.networks.lazy import Tensor, WordEmbedding, backend, keras, layers
from kerasenti.support.errors import unknown

_RECURRENT_LAYERS = {"rnn": "SimpleRNN", "gru": "GRU", "lstm": "LSTM"}
_length: ContextVar[int | None] = ContextVar("length", default=None)


@contextmanager
def inputs_of_length(length: int | None) -> Iterator[None]:
    """Within this block, `word_inputs()` has a fixed length, for builders that need one but do not ask."""
    token = _length.set(length)
    try:
        yield
    finally:
        _length.reset(token)


def word_inputs(length: int | None = None) -> tuple[Tensor, Tensor]:
    """A word network's inputs: the token ids, and a mask that is true at words and false at padding.

    Args:
        length: The number of tokens in every review, for layers such as `Flatten` that need a fixed
            shape. With None, each batch is as long as its longest review.

    Example:
        token_ids, mask = word_inputs()  # both (reviews, words)
    """
    length = length or _length.get()
    return (
        keras.Input((length,), dtype="int32", name="token_ids"),
        keras.Input((length,), dtype="bool", name="padding_mask"),
    )


def convolve_words(
    embedding: WordEmbedding, token_ids: Tensor, mask: Tensor, widths: Sequence[int], filters: int
) -> Tensor:
    """The words' vectors, then a convolution with ReLU for each width.

    Args:
        embedding: The layer that the builder was given.
        token_ids: From `word_inputs`.
        mask: From `word_inputs`.
        widths: The convolutions' widths, in words.
        filters: Filters per width.

    Example:
        x = convolve_words(embedding, token_ids, mask, [3, 4], filters=64)  # (reviews, words, 128)
    """
    return layers.ParallelConvolution(widths, filters, name="convolution")(embedding(token_ids), mask=mask)


def drop_features(x: Tensor, dropout: float) -> Tensor:
    """Dropout on a sequence, with the same features dropped at every step of a review.

    Args:
        x: A sequence, `(reviews, steps, features)`.
        dropout: The share of features dropped in training.

    Example:
        x = drop_features(embedding(token_ids), 0.4)
    """
    return keras.layers.SpatialDropout1D(dropout, name="feature_dropout")(x)


def recur(x: Tensor, mask: Tensor, kind: str, units: int, **options: Any) -> Tensor:
    """One of Keras's recurrent layers, which skips the padding.

    Args:
        x: A sequence, `(reviews, steps, features)`.
        mask: False at padding, `(reviews, steps)`.
        kind: `rnn`, `gru` or `lstm`, with `bi` in front for both directions.
        units: Units per direction.
        options: Keywords of the Keras layer. With `return_sequences=True` the result has every step's
            state, and zeros at padding. Otherwise it is the last state.

    Example:
        x = recur(x, mask, "bigru", 64, return_sequences=True)  # (reviews, steps, 128)
    """
    cell = kind.removeprefix("bi")
    if cell not in _RECURRENT_LAYERS:
        kinds = [prefix + name for name in _RECURRENT_LAYERS for prefix in ("", "bi")]
        raise unknown("recurrent layer", kind, kinds)
    options = {"name": cell, "zero_output_for_mask": options.get("return_sequences", False), **options}
    layer = getattr(keras.layers, _RECURRENT_LAYERS[cell])(units, **options)
    if kind != cell:
        layer = keras.layers.Bidirectional(layer, name=f"bi{layer.name}")
    with backend.explicit_masks():
        return layer(x, mask=mask)


def attend(x: Tensor, mask: Tensor, units: int) -> Tensor:
    """The sum of a sequence's steps, weighted by attention.

    Args:
        x: A sequence, `(reviews, steps, features)`.
        mask: False at padding, `(reviews, steps)`.
        units: The width of the layer that scores each step.

    Example:
        x = attend(x, mask, 128)  # (reviews, features)
    """
    return layers.AttentionPooling(units, name="attention")(x, mask=mask)


def classify(x: Tensor, num_classes: int, dropout: float) -> Tensor:
    """Dropout, then one sigmoid unit for two classes or a softmax for more.

    Args:
        x: One vector per review, `(reviews, features)`.
        num_classes: The number of classes.
        dropout: The share of features dropped in training.

    Example:
        model = keras.Model([token_ids, mask], classify(x, num_classes, dropout=0.4))
    """
    x = keras.layers.Dropout(dropout, name="dropout")(x)
    if num_classes == 2:
        return keras.layers.Dense(1, activation="sigmoid", name="probabilities")(x)
    return keras.layers.Dense(num_classes, activation="softmax", name="probabilities")(x)

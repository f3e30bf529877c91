"""The recurrent comparison networks."""

from kerasenti.networks.blocks import attend, classify, drop_features, recur, word_inputs
from kerasenti.networks.hyperparameters import AttentionUnits, Dropout, Units
from kerasenti.networks.lazy import Model, WordEmbedding, keras


def _last_state(kind: str, embedding: WordEmbedding, num_classes: int, dropout: float, units: int) -> Model:
    token_ids, mask = word_inputs()  # (reviews, words)
    x = embedding(token_ids)  # (reviews, words, width)
    x = drop_features(x, dropout)
    x = recur(x, mask, kind, units)  # (reviews, units per direction x directions)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name=kind)


def build_rnn(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: Dropout = 0.4, units: Units = 64
) -> Model:
    """A plain recurrent network.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.

    Example:
        build_rnn(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    return _last_state("rnn", embedding, num_classes, dropout, units)


def build_lstm(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: Dropout = 0.4, units: Units = 128
) -> Model:
    """An LSTM's last state.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.

    Example:
        build_lstm(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    return _last_state("lstm", embedding, num_classes, dropout, units)


def build_gru(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: Dropout = 0.4, units: Units = 64
) -> Model:
    """A GRU's last state.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.

    Example:
        build_gru(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    return _last_state("gru", embedding, num_classes, dropout, units)


def build_bilstm(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: Dropout = 0.4, units: Units = 128
) -> Model:
    """A bidirectional LSTM's last states.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.

    Example:
        build_bilstm(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    return _last_state("bilstm", embedding, num_classes, dropout, units)


def build_bigru(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: Dropout = 0.4, units: Units = 64
) -> Model:
    """A bidirectional GRU's last states.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.

    Example:
        build_bigru(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    return _last_state("bigru", embedding, num_classes, dropout, units)


def build_bigru_attention(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: Dropout = 0.4,
    units: Units = 64,
    attention_units: AttentionUnits = 128,
) -> Model:
    """A bidirectional GRU and attention.

    Args:
        embedding: Gives each word's vector, multiplied by its lexicon weight.
        num_classes: The number of classes.
        dropout: The share of features dropped before the recurrent layer, and again before the output.
        units: Recurrent units per direction.
        attention_units: The width of the attention layer.

    Example:
        build_bigru_attention(WordEmbedding.from_vectors(vectors), num_classes=2).summary()
    """
    token_ids, mask = word_inputs()  # (reviews, words)
    x = embedding(token_ids)  # (reviews, words, width)
    x = drop_features(x, dropout)
    x = recur(x, mask, "bigru", units, return_sequences=True)  # (reviews, words, 128)
    x = attend(x, mask, attention_units)  # (reviews, 128)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="bigru_attention")

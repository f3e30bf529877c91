"""The recurrent comparison networks."""

from kerasenti.backend import keras
from kerasenti.layers import WordEmbedding
from kerasenti.networks.blocks import attend, classify, drop_features, recur, word_inputs


def _last_state(
    kind: str, embedding: WordEmbedding, num_classes: int, dropout: float, units: int
) -> keras.Model:
    token_ids, mask = word_inputs()
    x = recur(drop_features(embedding(token_ids), dropout), mask, kind, units)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name=kind)


def build_rnn(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: float = 0.4, units: int = 64
) -> keras.Model:
    """A plain recurrent layer's last state."""
    return _last_state("rnn", embedding, num_classes, dropout, units)


def build_lstm(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: float = 0.4, units: int = 128
) -> keras.Model:
    """An LSTM's last state."""
    return _last_state("lstm", embedding, num_classes, dropout, units)


def build_gru(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: float = 0.4, units: int = 64
) -> keras.Model:
    """A GRU's last state."""
    return _last_state("gru", embedding, num_classes, dropout, units)


def build_bilstm(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: float = 0.4, units: int = 128
) -> keras.Model:
    """The last states of an LSTM in each direction."""
    return _last_state("bilstm", embedding, num_classes, dropout, units)


def build_bigru(
    embedding: WordEmbedding, num_classes: int = 2, *, dropout: float = 0.4, units: int = 64
) -> keras.Model:
    """The last states of a GRU in each direction."""
    return _last_state("bigru", embedding, num_classes, dropout, units)


def build_bigru_attention(
    embedding: WordEmbedding,
    num_classes: int = 2,
    *,
    dropout: float = 0.4,
    units: int = 64,
    attention_units: int = 128,
) -> keras.Model:
    """A GRU in each direction, and attention over its states."""
    token_ids, mask = word_inputs()
    x = recur(drop_features(embedding(token_ids), dropout), mask, "bigru", units, return_sequences=True)
    x = attend(x, mask, attention_units)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout), name="bigru_attention")

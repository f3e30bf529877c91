"""Lexicon-aware masking (Bert-BiGRU-Softmax, section 4.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kerasenti.text import Lexicon, Tokenizer
from kerasenti.text.pieces import Pieces, kept

NEGATIVE, NEUTRAL, POSITIVE = 0, 1, 2


def mark_words(
    texts: Sequence[str], pieces: Pieces, tokenizer: Tokenizer, lexicon: Lexicon, max_length: int
) -> list[np.ndarray]:
    """For each text, a row per word piece: its id, its sentiment class, and its word's number.

    The two special tokens have the word number -1.
    """
    marked = []
    for text in texts:
        words = tokenizer.cut(text)
        ids, owners = pieces.locate(words)
        signs = np.sign([lexicon.get(word, 0) for word in words] + [0]).astype(np.int32)
        rows = np.stack([ids, signs[owners] + NEUTRAL, owners], axis=1)
        rows[[0, -1], 1:] = NEUTRAL, -1
        if len(rows) > 2:
            marked.append(rows[kept(len(rows), max_length)].astype(np.int32))
    return marked


@dataclass(frozen=True)
class Masker:
    """Masks each lexicon word, whole, at `lexicon_rate`, and each other piece at `rate`.

    As in BERT, a masked piece becomes [MASK] 80% of the time, a random piece 10%, and stays 10%.
    """

    mask_id: int
    vocab_size: int
    rate: float
    lexicon_rate: float

    def __call__(self, marked: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The ids that the encoder sees, and which places are masked. At least one always is."""
        ids, sentiment, owners = marked.T
        word_is_masked = rng.random(owners.max() + 1) < self.lexicon_rate
        piece_is_masked = rng.random(len(ids)) < self.rate
        masked = np.where(sentiment == NEUTRAL, piece_is_masked, word_is_masked[owners])
        masked &= owners >= 0  # Never [CLS] or [SEP].
        if not masked.any():
            place = rng.integers(1, len(ids) - 1)
            masked = owners == owners[place] if sentiment[place] != NEUTRAL else np.arange(len(ids)) == place
        draw = rng.random(len(ids))
        random_ids = rng.integers(self.vocab_size, size=len(ids))
        replacement = np.select([draw < 0.8, draw < 0.9], [self.mask_id, random_ids], default=ids)
        return np.where(masked, replacement, ids).astype(np.int32), masked

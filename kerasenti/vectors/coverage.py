"""Looks a vocabulary up in word vectors, and measures how much of the text they cover."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text import clean_word
from kerasenti.vectors.word_vectors import WordVectors

_LEAST_OCCURRENCES = 0.05
# A handful of words such as 的 and 很 make up much of any text, and say little.
_LEAST_WORDS, _ENOUGH_OCCURRENCES = 0.01, 0.5


def look_up(known: WordVectors, words: Sequence[str]) -> np.ndarray:
    """The words' vectors, or zeros. A file's iPhone or 質量 serves for the tokenizer's iphone or 质量."""
    rows = {word: known.key_to_index.get(word, -1) for word in words}
    if missing := {word for word, row in rows.items() if row < 0}:
        for row, key in enumerate(known.index_to_key):  # The most frequent spelling comes first.
            if (word := clean_word(key)) in missing:
                rows[word] = row
                missing.remove(word)
    vectors = np.zeros((len(words), known.vector_size), np.float32)
    numbers = np.array([rows[word] for word in words])
    vectors[numbers >= 0] = known.vectors[numbers[numbers >= 0]]
    return vectors


def check_coverage(
    source: object, words: Sequence[str], vectors: np.ndarray, documents: Iterable[Sequence[str]]
) -> None:
    """Report the share of the words that have a vector, and raise if it is almost nothing.

    Punctuation and numbers do not count, because a file in any language has them.
    """
    if not np.isfinite(vectors).all():
        raise KerasentiError(f"{source} holds values that are not numbers. Train or download it again.")
    counts = Counter(chain.from_iterable(documents))
    is_word = np.array([any(map(str.isalpha, word)) for word in words])
    if not is_word.any():
        return
    found = np.count_nonzero(vectors[is_word], axis=1) > 0
    occurrences = np.array([counts[word] or 1 for word in words])[is_word]
    of_words, of_occurrences = found.mean(), occurrences[found].sum() / occurrences.sum()
    coverage = (
        f"{source} has vectors for {found.sum():,} of the training rows' {len(found):,} words "
        f"({of_words:.1%}), which make up {of_occurrences:.1%} of their text."
    )
    few_words = of_words < _LEAST_WORDS and of_occurrences < _ENOUGH_OCCURRENCES
    if few_words or of_occurrences < _LEAST_OCCURRENCES:
        raise KerasentiError(
            f"{coverage} That coverage is too low to learn from. Choose vectors of the same language, "
            "or set embedding to fasttext."
        )
    progress.say(coverage)

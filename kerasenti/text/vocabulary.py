"""The frequency-ranked vocabulary: the SLCABG paper's "thesaurus"."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat

import numpy as np

PADDING, UNKNOWN = 0, 1


class Vocabulary:
    """Maps words to ids: 0 is padding, 1 is any unknown word, and `words[i]` is i + 2."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: index for index, word in enumerate(self.words, start=UNKNOWN + 1)}

    @classmethod
    def fit(cls, documents: Iterable[Sequence[str]], size: int | None = None) -> "Vocabulary":
        """The `size` most frequent words. Ties go to the word that came first."""
        return cls([word for word, _ in Counter(chain.from_iterable(documents)).most_common(size)])

    def __len__(self) -> int:
        """The number of ids, padding and unknown included."""
        return len(self.words) + UNKNOWN + 1

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """The words' ids. An empty text is one unknown word, since cuDNN refuses a row of padding."""
        return np.array(list(map(self._ids.get, words, repeat(UNKNOWN))) or [UNKNOWN], dtype=np.int32)

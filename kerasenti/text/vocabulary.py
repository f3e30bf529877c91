"""The frequency-ranked vocabulary: the SLCABG paper's "thesaurus"."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from zlib import crc32

import numpy as np

PADDING, UNKNOWN = 0, 1


class Vocabulary:
    """Maps words to ids: 0 is padding, 1 is any unknown word, and `words[i]` is i + 2.

    Args:
        words: The known words, in the order of their ids. `Vocabulary.fit` chooses them from texts.

    Example:
        >>> Vocabulary(["很", "好"]).encode(["很", "差"]).tolist()
        [2, 1]
    """

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: index for index, word in enumerate(self.words, start=UNKNOWN + 1)}

    @classmethod
    def fit(cls, documents: Iterable[Sequence[str]], size: int | None = None) -> Vocabulary:
        """The `size` most frequent words.

        A hash of the word breaks ties. If the rows' order did, a file sorted by class would lose only the
        rare words of its last class, and a network would learn that an unknown word means that class.
        """
        counts = Counter(chain.from_iterable(documents))
        return cls(sorted(counts, key=lambda word: (-counts[word], crc32(word.encode()), word))[:size])

    def __len__(self) -> int:
        """The number of ids, padding and unknown included."""
        return len(self.words) + UNKNOWN + 1

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """The words' ids. An empty text is one unknown word, since cuDNN refuses a row of padding."""
        return np.array(list(map(self._ids.get, words, repeat(UNKNOWN))) or [UNKNOWN], dtype=np.int32)

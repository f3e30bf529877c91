"""A table of word vectors. Its names are those of gensim's `KeyedVectors`."""

from collections.abc import Iterable, Sequence

import numpy as np


class WordVectors:
    """Words, and a vector for each.

    Args:
        words: The most frequent first. If a word is listed twice, its first vector is the one used.
        vectors: Shape `(words, dimensions)`.

    Example:
        >>> known = WordVectors(["好", "棒", "差"], np.array([[1, 0], [2, 0], [0, 1]]))
        >>> known.most_similar("好", topn=1)
        [('棒', 1.0)]
    """

    def __init__(self, words: Sequence[str], vectors: np.ndarray) -> None:
        self.index_to_key = list(words)
        self.key_to_index = {word: row for row, word in reversed(list(enumerate(words)))}
        self.vectors = np.asarray(vectors, np.float32)
        self.vector_size = self.vectors.shape[1]

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return word in self.key_to_index

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a row for each of several words."""
        if isinstance(words, str):
            return self.vectors[self.key_to_index[words]]
        return self.vectors[[self.key_to_index[word] for word in words]]

    def similarity(self, first: str, second: str) -> float:
        """The cosine similarity of two words."""
        return float(_cosines(self[[first]], self[second])[0])

    def most_similar(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """The other words that are nearest to `word`, with their cosine similarity."""
        cosines = _cosines(self.vectors, self[word])
        nearest = np.argsort(-cosines, kind="stable")[: topn + 1]
        others = [row for row in nearest if self.index_to_key[row] != word]
        return [(self.index_to_key[row], float(cosines[row])) for row in others[:topn]]


def _cosines(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows)) * np.linalg.norm(vector)
    return rows @ vector / np.maximum(norms, 1e-12)

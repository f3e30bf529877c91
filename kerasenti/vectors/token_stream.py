"""A corpus as one long row of word ids, on disk, so that its size is not limited by memory."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from typing import IO

import numpy as np

BOUNDARY = -1  # Follows each document.
_RARE = -2
# gensim ignores the words of a document past this many.
_CHUNK = 10_000


class TokenStream:
    """Reads the documents once, and keeps their words' ids in `file`.

    Attributes:
        words: Those that occur at least `min_count` times, the most frequent first.
        counts: How often each of them occurs.
    """

    def __init__(self, documents: Iterable[Sequence[str]], min_count: int, file: IO[bytes]) -> None:
        # The file numbers the words as they are first met, from 1. A 0 ends each document.
        first_met: defaultdict[str, int] = defaultdict(count(1).__next__)
        counts: Counter[str] = Counter()
        for words in documents:
            counts.update(words)
            file.write(array("i", [*map(first_met.__getitem__, words), 0]))
        file.write(array("i", [0]))  # An empty file cannot be mapped.
        file.flush()
        self.words = [word for word, times in counts.most_common() if times >= min_count]
        self.counts = np.array([counts[word] for word in self.words])
        self._tokens = np.memmap(file, np.int32, "r")
        self._ids = np.full(len(first_met) + 1, _RARE)
        self._ids[[0, *(first_met[word] for word in self.words)]] = [BOUNDARY, *range(len(self.words))]

    def __len__(self) -> int:
        """The number of chunks."""
        return math.ceil(len(self._tokens) / _CHUNK)

    def chunk(self, number: int) -> np.ndarray:
        """The ids in one chunk of the stream, without the rare words."""
        ids = self._ids[np.asarray(self._tokens[number * _CHUNK : (number + 1) * _CHUNK])]
        return ids[ids != _RARE]

    def __iter__(self) -> Iterator[list[str]]:
        """The documents again, without the rare words. One that crosses two chunks comes in two pieces."""
        for number in range(len(self)):
            for is_boundary, ids in groupby(self.chunk(number).tolist(), BOUNDARY.__eq__):
                if not is_boundary:
                    yield [self.words[each] for each in ids]

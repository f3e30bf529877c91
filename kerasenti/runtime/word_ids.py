"""From a segmenter's words to token ids in one step, since prediction does this for every review."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kerasenti.text import Tokenizer, Vocabulary

_REMEMBERED_WORDS = 500_000


class WordIds(dict[str, bytes]):
    """Remembers each word's token ids, as bytes, which Python joins quickly."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Vocabulary) -> None:
        self._tokenizer, self._vocabulary = tokenizer, vocabulary

    def encode(self, words: Iterable[str]) -> np.ndarray:
        """The same as `vocabulary.encode(tokenizer.tokens(words))`."""
        ids = b"".join(map(self.__getitem__, words))
        return np.frombuffer(ids, np.int32) if ids else self._vocabulary.encode([])

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        tokens = self._tokenizer.tokens([word])
        ids = self[word] = self._vocabulary.encode(tokens).tobytes() if tokens else b""
        return ids

    def __reduce__(self) -> tuple[Any, ...]:
        return WordIds, (self._tokenizer, self._vocabulary)

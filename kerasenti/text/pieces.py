"""BERT's word pieces."""

from collections.abc import Sequence

import numpy as np

from kerasenti.text.cleaning import clean


class Pieces:
    """Text to word-piece ids, from a serialised `tokenizers.Tokenizer`."""

    def __init__(self, serialised: str, strip_html: bool = True) -> None:
        from tokenizers import Tokenizer

        self.serialised, self._strip_html = serialised, strip_html
        self.tokenizer = Tokenizer.from_str(serialised)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a review is only text.
        # bert-base-chinese does not lower its input, yet has no capitals in its vocabulary.
        self._lower = self.tokenizer.token_to_id("A") is None

    def clean(self, text: str) -> str:
        return clean(text, self._strip_html, self._lower)

    def encode(self, texts: Sequence[str], max_length: int) -> list[np.ndarray]:
        """Ids with the two special tokens. A longer text keeps its first quarter and its end."""
        encodings = self.tokenizer.encode_batch_fast(list(map(self.clean, texts)))
        return [np.array(encoding.ids, np.int32)[kept(len(encoding), max_length)] for encoding in encodings]


def kept(length: int, max_length: int) -> np.ndarray:
    """The positions that survive when `length` tokens are cut to `max_length`."""
    if length <= max_length:
        return np.arange(length)
    head = 1 + max(1, (max_length - 2) // 4)
    return np.r_[0:head, length - (max_length - head) : length]


def word_owners(words: Sequence[str], offsets: Sequence[tuple[int, int]]) -> np.ndarray:
    """For each piece of the joined words, the number of the word in which it starts."""
    return np.searchsorted(np.cumsum([len(word) for word in words]), [start for start, _ in offsets], "right")

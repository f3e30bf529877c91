"""BERT's word pieces."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kerasenti.text.cleaning import NORMALISATION, check_normalisation, clean


class Pieces:
    """Text to word-piece ids, from a serialised `tokenizers.Tokenizer`.

    Args:
        serialised: The contents of a `tokenizer.json`.
        strip_html: Whether to remove tags and decode entities.
        normalisation: The version of the cleaning, as in `Tokenizer`.
    """

    def __init__(self, serialised: str, strip_html: bool = True, normalisation: int = NORMALISATION) -> None:
        from tokenizers import Tokenizer

        check_normalisation(normalisation)
        self.serialised, self.strip_html, self.normalisation = serialised, strip_html, normalisation
        self.tokenizer = Tokenizer.from_str(serialised)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a review is only text.
        # bert-base-chinese does not lower its input, yet has no capitals in its vocabulary.
        self._lower = self.tokenizer.token_to_id("A") is None

    def clean(self, text: str) -> str:
        """The text as this tokenizer's model sees it."""
        return clean(text, self.strip_html, self._lower, self.normalisation)

    def get_config(self) -> dict[str, Any]:
        """What to save beside `serialised`."""
        return {"strip_html": self.strip_html, "normalisation": self.normalisation}

    @classmethod
    def from_config(cls, serialised: str, config: Mapping[str, Any]) -> Pieces:
        """The tokenizer that was saved. Checkpoints of formats 1 and 2 name no normalisation, and used 1."""
        return cls(serialised, config["strip_html"], config.get("normalisation", 1))

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling a `tokenizers.Tokenizer` would lose `encode_special_tokens`.
        return self.from_config, (self.serialised, self.get_config())

    def locate(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the joined words, and for each id the number of the word in which it starts."""
        encoding = self.tokenizer.encode("".join(words))
        return np.array(encoding.ids, np.int32), word_owners(words, encoding.offsets)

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

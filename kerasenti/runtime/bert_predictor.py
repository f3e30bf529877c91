"""Predicts with a network over BERT."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.runtime.batches import Sequences
from kerasenti.runtime.network import Network
from kerasenti.runtime.predictor import Predictor, Stored, write_json
from kerasenti.support.files import read_json
from kerasenti.text import Tokenizer
from kerasenti.text.pieces import Pieces, kept

_TOKENIZER, _CLEANING = "tokenizer.json", "cleaning.json"


class BertPredictor(Predictor):
    """`limit` is the number of word pieces that the network reads of a review."""

    explaining_budget = 10_000

    def __init__(self, pieces: Pieces, network: Network, facts: Mapping[str, Any]) -> None:
        self.pieces, self.network = pieces, network
        self.fixed_length = facts.get("fixed_length")
        self.limit = self.fixed_length or facts["max_length"]
        self.tokenizer, self.lexicon = Tokenizer(**pieces.get_config()), {}  # Only explanations use words.

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return self.network.probabilities(
            Sequences.of(self.pieces.encode(texts, self.limit), self.fixed_length)
        )

    def attention(self, text: str) -> np.ndarray | None:
        """A word has the attention of the word pieces that start in it."""
        words = self.tokenizer.cut(text)
        token_ids, owners = self.pieces.locate(words)
        read = kept(len(token_ids), self.limit)
        weights = self.network.attention(Sequences.of([token_ids[read]], self.fixed_length))
        if weights is None:
            return None
        return np.bincount(owners[read[1:-1]], weights[1:-1], minlength=len(words))

    def save(self, folder: Path) -> None:
        (folder / _TOKENIZER).write_text(self.pieces.serialised, encoding="utf-8")
        write_json(folder / _CLEANING, self.pieces.get_config())
        self.network.save(folder)

    @classmethod
    def load(cls, stored: Stored) -> Self:
        cleaning = stored.folder / _CLEANING  # Formats 1 and 2 have only the setting strip_html.
        config = read_json(cleaning) if cleaning.exists() else stored.settings
        pieces = Pieces.from_config((stored.folder / _TOKENIZER).read_text(encoding="utf-8"), config)
        return cls(pieces, stored.open_network(stored.folder), stored.facts)

"""Predicts with a network over word vectors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.runtime.batches import WHOLE_REVIEW, Sequences
from kerasenti.runtime.network import Network
from kerasenti.runtime.predictor import Predictor, Stored, save_words
from kerasenti.runtime.word_ids import WordIds
from kerasenti.text import Lexicon, Tokenizer, Vocabulary


@dataclass
class WordPredictor(Predictor):
    """`limit` is the number of words that the network reads. With `fixed_length`, rows are padded to it."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    network: Network
    limit: int
    fixed_length: bool = False

    explaining_budget = 200_000

    @classmethod
    def of(
        cls,
        words: tuple[Tokenizer, Lexicon, Vocabulary],
        network: Network,
        max_length: int | str,
        facts: Mapping[str, Any],
    ) -> Self:
        """The predictor of a fit with this `max_length` setting, and these facts."""
        if "fixed_length" in facts:
            return cls(*words, network, facts["fixed_length"], fixed_length=True)
        if max_length in ("auto", "max"):  # Short training rows must not cut a later, longer review.
            return cls(*words, network, max(facts["max_length"], WHOLE_REVIEW))
        return cls(*words, network, facts["max_length"])

    def encode(self, documents: Iterable[Sequence[str]]) -> Sequences:
        return self._sequences(map(self.vocabulary.encode, documents))

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return self.segmented_probabilities(map(self.tokenizer.segment, map(self.tokenizer.clean, texts)))

    def segmented_probabilities(self, segmented: Iterable[Sequence[str]]) -> np.ndarray:
        """`probabilities` of texts that the segmenter has already cut into words."""
        return self.network.probabilities(self._sequences(map(self._word_ids.encode, segmented)))

    def document_probabilities(self, documents: Iterable[Sequence[str]]) -> np.ndarray:
        """`probabilities` of texts that are already tokenized."""
        return self.network.probabilities(self.encode(documents))

    def words_read(self, pieces: Sequence[str]) -> int:
        kept = self._kept(pieces)
        return kept[self.limit] if len(kept) > self.limit else len(pieces)

    def effects(self, pieces: list[str], places: Sequence[int]) -> np.ndarray:
        """Words are taken out after cutting, so their neighbours cannot join into another word."""
        kept = self._kept(pieces)
        read = kept[: self.limit]
        document = [pieces[place] for place in kept[: len(read) + 1]]
        without = (document[:number] + document[number + 1 :] for number in range(len(read)))
        scores = self.document_probabilities([document, *without])
        effects = np.zeros((len(pieces), scores.shape[1]))
        effects[read] = scores[0] - scores[1:]
        return effects[list(places)]

    def attention(self, text: str) -> np.ndarray | None:
        pieces = self.tokenizer.cut(text)
        read = self._kept(pieces)[: self.limit]
        weights = self.network.attention(self.encode([self.tokenizer(text)]))
        if weights is None:
            return None
        return np.bincount(np.array(read, dtype=int), weights[: len(read)], minlength=len(pieces))

    def save(self, folder: Path) -> None:
        save_words(folder, self.tokenizer, self.lexicon, self.vocabulary.words)
        self.network.save(folder)

    @classmethod
    def load(cls, stored: Stored) -> Self:
        network = stored.open_network(stored.folder)
        return cls.of(stored.words(), network, stored.settings["max_length"], stored.facts)

    @cached_property
    def _word_ids(self) -> WordIds:
        return WordIds(self.tokenizer, self.vocabulary)

    def _sequences(self, rows: Iterable[np.ndarray]) -> Sequences:
        return Sequences.of([ids[: self.limit] for ids in rows], self.limit if self.fixed_length else None)

    def _kept(self, pieces: Sequence[str]) -> list[int]:
        """The places of the pieces that the tokenizer does not filter out."""
        return [place for place, piece in enumerate(pieces) if self.tokenizer.keeps(piece)]

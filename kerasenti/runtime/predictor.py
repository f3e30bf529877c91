"""A predictor turns texts into probabilities. Each family of models has one."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.runtime.network import OpenNetwork
from kerasenti.support.files import read_json
from kerasenti.text import Lexicon, Tokenizer, Vocabulary

Passage = tuple[list[str], Sequence[int]]  # Its pieces, and the places of those to leave out in turn.

_WORDS = "words.json"
_TEXTS_AT_ONCE = 512


@dataclass(frozen=True)
class Stored:
    """A predictor's folder in a checkpoint, and what the checkpoint says about it."""

    folder: Path
    settings: Mapping[str, Any]
    facts: Mapping[str, Any]
    open_network: OpenNetwork
    predictor_class: Callable[[str], type[Predictor]]  # Of a family, for a predictor that holds others.

    def arrays(self) -> dict[str, np.ndarray]:
        with np.load(self.folder / "arrays.npz", allow_pickle=False) as arrays:
            return dict(arrays)

    def words(self) -> tuple[Tokenizer, Lexicon, Vocabulary]:
        saved = read_json(self.folder / _WORDS)
        return Tokenizer.from_config(saved["tokenizer"]), saved["lexicon"], Vocabulary(saved["vocabulary"])


def write_json(path: Path, value: object) -> None:
    """An object that JSON cannot hold, such as a Keras optimizer among the settings, is written as text."""
    text = json.dumps(value, ensure_ascii=False, indent=1, default=repr)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")


def save_arrays(folder: Path, arrays: Mapping[str, np.ndarray]) -> None:
    np.savez(folder / "arrays.npz", allow_pickle=False, **arrays)


def save_words(folder: Path, tokenizer: Tokenizer, lexicon: Lexicon, words: Sequence[str] = ()) -> None:
    write_json(
        folder / _WORDS, {"tokenizer": tokenizer.get_config(), "lexicon": lexicon, "vocabulary": words}
    )


class Predictor(ABC):
    tokenizer: Tokenizer
    lexicon: Lexicon

    # About how many words it scores in a second or two. `explain` keeps its work within this.
    explaining_budget = 1_500_000

    @abstractmethod
    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text and a column for each class."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, stored: Stored) -> Self: ...

    def words_read(self, pieces: Sequence[str]) -> int:
        """How many of a text's pieces, from its start, can change its score."""
        return len(pieces)

    def effects(self, pieces: list[str], places: Sequence[int]) -> np.ndarray:
        """For each place: the probabilities of the whole text, minus those without the piece there."""
        return self._effects_by_rescoring([(pieces, places)])[0]

    def passage_effects(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """`effects` for each passage of a text."""
        return [self.effects(pieces, places) for pieces, places in passages]

    def _effects_by_rescoring(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        def variants(pieces: list[str], places: Sequence[int]) -> Iterator[str]:
            yield "".join(pieces)
            for place in places:
                yield "".join(pieces[:place] + pieces[place + 1 :])

        texts = chain.from_iterable(variants(*passage) for passage in passages)
        batches = []
        while batch := list(islice(texts, _TEXTS_AT_ONCE)):
            batches.append(self.probabilities(batch))
        ends = np.cumsum([1 + len(places) for _, places in passages])
        return [scores[0] - scores[1:] for scores in np.split(np.concatenate(batches), ends[:-1])]

    def attention(self, text: str) -> np.ndarray | None:
        """The attention on each piece of `tokenizer.cut(text)`, if the model has any."""
        return None

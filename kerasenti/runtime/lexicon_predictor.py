"""Predicts with the rule-based scorer that all three papers describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.runtime.estimates import Arrays, predict_linear
from kerasenti.runtime.predictor import Predictor, Stored, save_words, write_json
from kerasenti.support.files import read_json
from kerasenti.text import Lexicon, Tokenizer
from kerasenti.text.rules import rule_score

_LINE = "line.json"


@dataclass
class LexiconPredictor(Predictor):
    """Sums the lexicon words' weights, under negation and degree words. `line` maps the sum to classes."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    line: Arrays

    explaining_budget = 500_000

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        sums = np.array([[rule_score(self.tokenizer(text), self.lexicon)] for text in texts])
        return predict_linear(self.line, sums)

    def save(self, folder: Path) -> None:
        save_words(folder, self.tokenizer, self.lexicon)
        write_json(folder / _LINE, {name: array.tolist() for name, array in self.line.items()})

    @classmethod
    def load(cls, stored: Stored) -> Self:
        tokenizer, lexicon, _ = stored.words()
        line = {name: np.array(values) for name, values in read_json(stored.folder / _LINE).items()}
        return cls(tokenizer, lexicon, line)

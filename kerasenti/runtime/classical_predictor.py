"""Predicts with naive Bayes, an SVM, nearest neighbours or a random forest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.runtime.estimates import PREDICT, Arrays
from kerasenti.runtime.ngrams import Matrix, Ngrams, characters
from kerasenti.runtime.predictor import Predictor, Stored, save_arrays, save_words
from kerasenti.text import Lexicon, Tokenizer, Vocabulary


@dataclass
class ClassicalPredictor(Predictor):
    """`features` and `ngrams` are the settings of those names."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    features: str
    ngrams: int
    arrays: Arrays = field(default_factory=dict)

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return PREDICT[str(self.arrays["learner"])](self.arrays, self.matrix(self.symbols(texts)))

    def symbols(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Each text's word ids, or its characters. Characters need jieba only if words are filtered out."""
        tokenizer = self.tokenizer
        if not self.features.startswith("char"):
            return [self.vocabulary.encode(tokenizer(text)) for text in texts]
        if tokenizer.stopwords or tokenizer.chinese_only or not tokenizer.punctuation:
            return [characters("".join(tokenizer(text)) or " ") for text in texts]
        return [characters(tokenizer.clean(text) or " ") for text in texts]

    def matrix(self, symbols: Sequence[np.ndarray]) -> Matrix:
        if self.features == "vectors":
            return np.stack([self.arrays["vectors"][ids].mean(axis=0) for ids in symbols])
        return Ngrams(self.arrays["keys"], self.arrays["idf"], self.ngrams).transform(symbols)

    def save(self, folder: Path) -> None:
        save_words(folder, self.tokenizer, self.lexicon, self.vocabulary.words)
        save_arrays(folder, self.arrays)

    @classmethod
    def load(cls, stored: Stored) -> Self:
        settings = stored.settings
        return cls(*stored.words(), settings["features"], settings.get("ngrams", 1), stored.arrays())

"""The rule-based scorer that all three papers describe."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.settings import Settings
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon, Tokenizer
from kerasenti.text.rules import rule_score
from kerasenti.training import words
from kerasenti.training.job import Fitted, Job, read_json, write_json
from kerasenti.training.learners import fit_scale, predict_linear

# A sum within this distance of zero is neutral. With no neutral class, a sum of zero goes to the larger
# class.
_NEUTRAL_BAND = 0.5
_TIE_BREAK = 1e-3


@dataclass
class LexiconScorer(Fitted):
    """The sign of the lexicon words' sum, under negation and degree words, gives the class."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    line: dict[str, np.ndarray]
    facts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def fit(cls, job: Job) -> Self:
        signs, targets = np.array(job.polarities), job.train.targets
        if sorted(signs) not in ([-1, 1], [-1, 0, 1]):
            raise KerasentiError(
                "The lexicon model tells negative from positive, and optionally neutral. "
                "Use two or three such classes, or another model."
            )
        tokenizer, lexicon, documents = words.fit_words(job)
        intercepts = (signs == 0) * _NEUTRAL_BAND + _TIE_BREAK * np.bincount(targets) / len(targets)
        sums = np.array([[rule_score(document, lexicon)] for document in documents])
        scale = fit_scale(sums * signs + intercepts, targets, job.weights(job.train))
        return cls(
            tokenizer,
            lexicon,
            {"coefficients": signs[None], "intercepts": intercepts, "scale": np.array(scale)},
        )

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return predict_linear(
            self.line, np.array([[rule_score(self.tokenizer(text), self.lexicon)] for text in texts])
        )

    def save(self, folder: Path) -> None:
        words.save_words(folder, self.tokenizer, self.lexicon)
        write_json(folder / "line.json", {name: array.tolist() for name, array in self.line.items()})

    @classmethod
    def load(cls, folder: Path, settings: Settings, facts: dict[str, int]) -> Self:
        tokenizer, lexicon, _ = words.load_words(folder)
        return cls(
            tokenizer, lexicon, {name: np.array(v) for name, v in read_json(folder / "line.json").items()}
        )

"""Why a model scored a text as it did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kerasenti.runtime.inputs import polarities
from kerasenti.support.errors import KerasentiError
from kerasenti.training.job import Fitted

# The text is scored once per word, so the work grows with the square of its length.
MAX_EXPLAINED_LENGTH = 10_000


@dataclass(frozen=True)
class Word:
    """`effect` is the probability of the explained class, less that probability without the word."""

    text: str
    lexicon_weight: float | None
    attention: float | None
    effect: float


@dataclass(frozen=True)
class Explanation:
    """`explained` is the class that effects are about: the positive one of two, or else the prediction."""

    text: str
    prediction: str
    probabilities: dict[str, float]
    explained: str
    words: list[Word]

    def _repr_html_(self) -> str:
        from kerasenti.runtime.heat_map import heat_maps_html

        return heat_maps_html(self)


def explain(model: Fitted, classes: Sequence[Any], text: str) -> Explanation:
    if len(text) > MAX_EXPLAINED_LENGTH:
        raise KerasentiError(
            f"The text has {len(text):,} characters, and the limit for explain is {MAX_EXPLAINED_LENGTH:,}. "
            "Explain a part of it."
        )
    pieces = model.tokenizer.cut(text)
    shown = [place for place, piece in enumerate(pieces) if not piece.isspace()]
    probabilities, attention = model.probabilities([text])[0], model.attention(text)
    best = int(probabilities.argmax())
    explained = polarities(classes).index(1) if len(classes) == 2 else best
    effects = model.effects(pieces, shown)[:, explained] if shown else np.empty(0)
    words = [
        Word(
            pieces[place],
            model.lexicon.get(pieces[place]),
            None if attention is None else float(attention[place]),
            float(effect),
        )
        for place, effect in zip(shown, effects, strict=True)
    ]
    named = dict(zip(map(str, classes), probabilities.tolist(), strict=True))
    return Explanation(text, str(classes[best]), named, str(classes[explained]), words)

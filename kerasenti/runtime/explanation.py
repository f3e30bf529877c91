"""Why a model scored a text as it did: each word is left out in turn, and the text is scored again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kerasenti.datasets import Classes
from kerasenti.runtime.predictor import Passage, Predictor
from kerasenti.support.errors import KerasentiError
from kerasenti.text.tokenizer import is_punctuation

MAX_EXPLAINED_LENGTH = 10_000

# A text of up to this many words is always scored whole, however slow the model.
_ALWAYS_WHOLE = 150
_SHORTEST_PASSAGE = 8


@dataclass(frozen=True)
class Word:
    """`effect` is the probability of the explained class, minus that probability without the word."""

    text: str
    lexicon_weight: float | None
    attention: float | None
    effect: float


@dataclass(frozen=True)
class Explanation:
    """What `explain` returns.

    Attributes:
        explained: The class that the effects are about: the positive one of two, or else the prediction.
        passages: 1, unless the text is long. Each word's effect is then on the score of its own passage.
        explained_is_negative: Whether that class has a negative polarity.
    """

    text: str
    prediction: str
    probabilities: dict[str, float]
    explained: str
    words: list[Word]
    passages: int = 1
    explained_is_negative: bool = False

    def _repr_html_(self) -> str:
        from kerasenti.plotting.heat_map import heat_maps_html

        return heat_maps_html(self)


def explain(predictor: Predictor, classes: Classes, text: str) -> Explanation:
    if len(text) > MAX_EXPLAINED_LENGTH:
        raise KerasentiError(
            f"The text has {len(text):,} characters, and the limit for explain is {MAX_EXPLAINED_LENGTH:,}. "
            "Explain a part of it."
        )
    pieces = predictor.tokenizer.cut(text)
    probabilities, attention = predictor.probabilities([text])[0], predictor.attention(text)
    best = int(probabilities.argmax())
    explained = classes.order[-1] if len(classes) == 2 and classes.polarities else best
    passages = list(_passages(pieces[: predictor.words_read(pieces)], predictor.explaining_budget))
    scored: dict[int, Passage] = {}
    for start, end in passages:
        passage = pieces[start:end] if len(passages) > 1 else pieces
        if places := [place for place in range(end - start) if not passage[place].isspace()]:
            scored[start] = passage, places
    effects = np.zeros(len(pieces))
    for start, found in zip(scored, predictor.passage_effects(list(scored.values())), strict=True):
        effects[np.add(scored[start][1], start)] = found[:, explained]
    words = [
        Word(
            piece,
            predictor.lexicon.get(piece),
            None if attention is None else float(attention[place]),
            effect,
        )
        for place, (piece, effect) in enumerate(zip(pieces, effects.tolist(), strict=True))
        if not piece.isspace()
    ]
    names = [str(value) for value in classes.values]
    by_name = dict(zip(names, probabilities.tolist(), strict=True))
    is_negative = classes.polarities is not None and classes.polarities[explained] < 0
    return Explanation(
        text, names[best], by_name, names[explained], words, max(len(passages), 1), is_negative
    )


def _passages(pieces: Sequence[str], budget: int) -> Iterator[tuple[int, int]]:
    """The start and end of each passage.

    Leaving out each of n words in turn scores n * n words. Passages of m words bring that down to n * m.
    """
    longest = len(pieces)
    if len(pieces) > _ALWAYS_WHOLE:
        longest = max(budget // len(pieces), _SHORTEST_PASSAGE)
    start = 0
    while start < len(pieces):
        end = min(start + longest, len(pieces))
        if end < len(pieces):  # End at a punctuation mark, if one is near.
            marks = (
                place + 1
                for place in range(end - 1, start + longest // 2, -1)
                if is_punctuation(pieces[place])
            )
            end = next(marks, end)
        yield start, end
        start = end

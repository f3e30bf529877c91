"""Finding each mention of a dimension, and its polarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kerasenti.aspects.clauses import Clause, split_clauses
from kerasenti.aspects.dimensions import SHIPPED, Dimension, key_of, load_dimensions
from kerasenti.aspects.opinions import opinion
from kerasenti.aspects.seeds import Seeds
from kerasenti.runtime.inputs import polarities
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon

POLARITIES = ("negative", "neutral", "positive")
# Each unit of opinion leaves the checkpoint a third of its say, so one seed word outvotes any checkpoint.
_CHECKPOINT_SAY = 1 / 3
_CHUNK = 2048


@dataclass(frozen=True)
class Mention:
    """A clause about a dimension, in the review numbered from 0, with a probability for each polarity."""

    review: int
    dimension: str
    clause: str
    negative: float
    neutral: float
    positive: float

    @property
    def score(self) -> float:
        return self.positive - self.negative

    @property
    def polarity(self) -> str:
        return max(POLARITIES, key=lambda name: (getattr(self, name), name == "neutral"))


def split_reviews(texts: Sequence[str], seeds: Seeds, rules: bool = True) -> list[list[Clause]]:
    return [split_clauses(text, seeds, rules) for text in texts]


def polarity_probabilities(model: Any, texts: Sequence[str]) -> np.ndarray:
    """A polarity model's probabilities, summed into negative, neutral and positive."""
    signs = np.array(polarities(model.classes_))
    if not {-1, 1} <= set(signs):
        raise KerasentiError(
            f"The model's classes ({', '.join(map(str, model.classes_))}) do not tell negative from "
            "positive. Use a checkpoint trained on polarities or stars."
        )
    return _predict(model, texts, (len(signs),)) @ np.eye(3)[signs + 1]


def seeded_mentions(
    model: Any,
    reviews: Sequence[Sequence[Clause]],
    seeds: Seeds,
    lexicons: dict[str, Lexicon],
    rules: bool = True,
) -> list[Mention]:
    """The route without aspect labels: seed words find the dimension; `model` and `lexicons` judge it.

    A dimension that has no lexicon is judged by the model alone.
    """
    found = [
        (n, key, clause) for n, review in enumerate(reviews) for clause in review for key in clause.dimensions
    ]
    judged = polarity_probabilities(model, [clause.text for _, _, clause in found])
    mentions = []
    for (review, key, clause), probabilities in zip(found, judged, strict=True):
        weight = opinion(clause.words, lexicons[key], seeds, rules) if key in lexicons else 0.0
        say = _CHECKPOINT_SAY ** abs(weight)
        blended = say * probabilities
        blended[2 if weight > 0 else 0] += 1 - say
        mentions.append(Mention(review, key, clause.text, *blended.tolist()))
    return mentions


def supervised_mentions(
    model: Any, reviews: Sequence[Sequence[Clause]], dimensions: Sequence[Dimension]
) -> list[Mention]:
    """The route with aspect labels: a dimension-aware model gives each clause's dimensions and polarity."""
    shipped = [dimension for name in SHIPPED for dimension in load_dimensions(name)]
    keys = [key_of(name, dimensions) or key_of(name, shipped) or name for name in model.dimensions_]
    found = [(number, clause.text) for number, review in enumerate(reviews) for clause in review]
    judged = _predict(model, [text for _, text in found], (len(keys), 4))
    mentions = []
    for (review, text), table in zip(found, judged, strict=True):
        # Of several labels with one key, the likeliest comes last and so speaks for it.
        rows = {keys[n]: table[n, 1:] for n in np.argsort(-table[:, 0]) if table[n, 0] < 0.5}
        mentions += [Mention(review, key, text, *(row / row.sum()).tolist()) for key, row in rows.items()]
    return mentions


def _predict(model: Any, texts: Sequence[str], shape: tuple[int, ...]) -> np.ndarray:
    """The model's output for each text, computed once for each distinct one."""
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    distinct, outputs = list(places), np.empty((len(places), *shape))
    with progress.bar("Judging clauses", len(distinct)) as advance:
        for start in range(0, len(distinct), _CHUNK):
            chunk = distinct[start : start + _CHUNK]
            outputs[start : start + _CHUNK] = model.predict_proba(chunk)
            advance(len(chunk))
    return outputs[[places[text] for text in texts]]

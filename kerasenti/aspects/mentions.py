"""Finding each mention of a dimension, and its polarity."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kerasenti.aspects.clauses import Clause, split_clauses
from kerasenti.aspects.dimensions import SHIPPED, Dimension, key_of, load_dimensions
from kerasenti.aspects.judges import DimensionModel, PolarityModel
from kerasenti.aspects.opinions import opinion
from kerasenti.aspects.seeds import Seeds
from kerasenti.support import progress
from kerasenti.text import Lexicon

POLARITIES = ("negative", "neutral", "positive")
# Each unit of opinion score multiplies the model's weight by this, so one seed word outweighs any model.
_MODEL_WEIGHT = 1 / 3
_CHUNK = 2048


@dataclass(frozen=True, slots=True)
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
        """The most probable polarity. Neutral wins a tie."""
        if self.neutral >= max(self.negative, self.positive):
            return "neutral"
        return "negative" if self.negative >= self.positive else "positive"


def prevailing(mentions: Sequence[Mention]) -> list[Mention]:
    """The negative and positive mentions that agree with the sum of their review's scores on that dimension.

    These are the complaints and the praise. A long, glowing review often has one clause that reads as
    negative, and counting each such clause gives far too many complaints.
    """
    sums: dict[tuple[int, str], float] = defaultdict(float)
    for each in mentions:
        sums[each.review, each.dimension] += each.score
    return [
        each
        for each in mentions
        if each.polarity == ("positive" if sums[each.review, each.dimension] > 0 else "negative")
    ]


def split_reviews(texts: Sequence[str], seeds: Seeds, rules: bool = True) -> list[list[Clause]]:
    reviews = []
    with progress.bar("Finding clauses", len(texts)) as advance:
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            reviews += [split_clauses(text, seeds, rules) for text in chunk]
            advance(len(chunk))
    return reviews


def seeded_mentions(
    model: PolarityModel,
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
    texts = [clause.text for _, _, clause in found]
    opinions = np.array(
        [
            opinion(clause.words, lexicons[key], seeds, rules) if key in lexicons else 0
            for _, key, clause in found
        ]
    )
    model_weight = (_MODEL_WEIGHT ** np.abs(opinions))[:, None]
    by_words = np.eye(3)[np.sign(opinions).astype(int) + 1]
    blended = model_weight * model.probabilities(texts) + (1 - model_weight) * by_words
    return [
        Mention(review, key, text, *probabilities)
        for (review, key, _), text, probabilities in zip(found, texts, blended.tolist(), strict=True)
    ]


def supervised_mentions(
    model: DimensionModel, reviews: Sequence[Sequence[Clause]], dimensions: Sequence[Dimension]
) -> list[Mention]:
    """The route with aspect labels: a dimension-aware model gives each clause's dimensions and polarity."""
    shipped = [dimension for name in SHIPPED for dimension in load_dimensions(name)]
    keys = [key_of(name, dimensions) or key_of(name, shipped) or name for name in model.dimensions]
    found = [(number, clause.text) for number, review in enumerate(reviews) for clause in review]
    judged = model.probabilities([text for _, text in found])
    mentions = []
    for (review, text), table in zip(found, judged, strict=True):
        # Of several labels with one key, the likeliest comes last and so speaks for it.
        rows = {keys[n]: table[n, 1:] for n in np.argsort(-table[:, 0]) if table[n, 0] < 0.5}
        mentions += [Mention(review, key, text, *(row / row.sum()).tolist()) for key, row in rows.items()]
    return mentions

"""The score of a set of mentions, with its interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from kerasenti.aspects.mentions import Mention

FEW_REVIEWS = 10


@dataclass(frozen=True)
class Cell:
    """A group's mean of P(positive) - P(negative) on a dimension, with a 95% interval from `low` to `high`.

    `few` marks a score that rests on fewer than `FEW_REVIEWS` reviews.
    """

    group: str
    dimension: str
    score: float
    mentions: int
    low: float
    high: float
    reviews: int
    few: bool


def score_cell(group: str, dimension: str, mentions: Sequence[Mention]) -> Cell:
    """The interval is Student's, with errors clustered by review, since a review's clauses tend to agree."""
    scores = np.array([mention.score for mention in mentions])
    _, review = np.unique([mention.review for mention in mentions], return_inverse=True)
    mean, reviews = float(scores.mean()), int(review.max()) + 1
    margin = 2.0
    if reviews > 1:
        residuals = np.bincount(review, scores - mean) / len(scores)
        # The second term keeps the interval wide when a few reviews happen to agree.
        variance = reviews / (reviews - 1) * (residuals**2).sum() + 1 / reviews**2
        margin = float(stdtrit(reviews - 1, 0.975) * np.sqrt(variance))
    score, low, high = (
        round(min(max(value, -1.0), 1.0), 4) for value in (mean, mean - margin, mean + margin)
    )
    return Cell(group, dimension, score, len(scores), low, high, reviews, reviews < FEW_REVIEWS)

"""Choosing the shipped set of dimensions that fits a corpus."""

import math
from collections.abc import Sequence

from kerasenti import recipes
from kerasenti.text import clean

GENERAL = "general"
MIN_FIT = 0.35

_SAMPLE = 2000


def fits(texts: Sequence[str]) -> dict[str, float]:
    """For each specialised set, the share of reviews that have one of its typical words."""
    sample = [clean(text) for text in texts[:: math.ceil(len(texts) / _SAMPLE)]]
    return {
        name: sum(any(word in text for word in words) for text in sample) / len(sample)
        for name, words in recipes.load("typical_words").items()
    }


def best_set(shares: dict[str, float]) -> str:
    """The specialised set with the highest share in `fits`, or `general` if that share is low."""
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= MIN_FIT else GENERAL

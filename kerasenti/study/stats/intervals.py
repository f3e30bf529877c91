"""The 95% interval of one score."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    """A mean over folds, with its 95% interval."""

    mean: float
    low: float
    high: float


def across_folds(values: np.ndarray | list[float]) -> Estimate:
    """Student's interval. Folds share training rows, so it shows spread and is not a test."""
    mean, folds = float(np.mean(values)), len(values)
    half = float(stdtrit(folds - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(folds)) if folds > 1 else 0.0
    return Estimate(mean, mean - half, mean + half)


def wilson(share: float, rows: int) -> Estimate:
    z2 = 1.959964**2 / rows
    centre, half = (share + z2 / 2) / (1 + z2), np.sqrt(z2 * share * (1 - share) + z2**2 / 4) / (1 + z2)
    return Estimate(share, min(share, centre - half), max(share, centre + half))

"""Tests of a difference in accuracy, one for each protocol. `alpha` is the false-alarm rate."""

from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Difference:
    """A difference in accuracy, from -1 to 1, with its interval and two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float
    test: str


def corrected_t(differences: np.ndarray, test_rows: int, alpha: float) -> Difference:
    """Nadeau and Bengio's (2003) t-test for k folds, which allows for their shared training rows.

    Folds that happen to agree exactly still get half a row's worth of spread.
    """
    folds, mean = len(differences), float(np.mean(differences))
    spread = max(float(np.std(differences, ddof=1)), 0.5 / test_rows)
    error = spread * np.sqrt(1 / folds + 1 / (folds - 1))
    half = float(special.stdtrit(folds - 1, 1 - alpha / 2) * error)
    p = 2 * float(special.stdtr(folds - 1, -abs(mean) / error))
    return Difference(mean, mean - half, mean + half, p, "corrected resampled t-test")


def five_by_two_f(differences: np.ndarray, test_rows: int, alpha: float) -> Difference:
    """Alpaydin's (1999) combined F-test, on five pairs of folds.

    The interval holds the differences that the test would accept. Where the pairs disagree so much that it
    accepts few or none, the interval is that of ten independent folds.
    """
    mean = float(np.mean(differences))
    within = max(float(np.var(differences.reshape(5, 2), axis=1, ddof=1).sum()), 5 * (0.5 / test_rows) ** 2)
    accepted = 2 * within * special.fdtri(10, 5, 1 - alpha) - ((differences - mean) ** 2).sum()
    independent = special.stdtrit(9, 1 - alpha / 2) ** 2 * np.var(differences, ddof=1)
    half = float(np.sqrt(max(accepted, independent) / 10))
    p = float(special.fdtrc(10, 5, (differences**2).sum() / (2 * within)))
    return Difference(mean, mean - half, mean + half, p, "5x2 F-test")


def _exact_interval(hits: int, trials: int, alpha: float) -> np.ndarray:
    """Clopper and Pearson's interval for a share."""
    low = special.betaincinv(hits, trials - hits + 1, alpha / 2) if hits else 0
    high = special.betaincinv(hits + 1, trials - hits, 1 - alpha / 2) if hits < trials else 1
    return np.array([low, high], dtype=float)


def _exact_p(hits: int, trials: int, share: float) -> float:
    at_least = special.bdtrc(hits - 1, trials, share) if hits else 1
    return float(min(1, 2 * special.bdtr(hits, trials, share), 2 * at_least))


def mcnemar(first: np.ndarray, second: np.ndarray, alpha: float) -> Difference:
    """McNemar's exact test, on which rows of one split each side got right.

    The interval spans the exact one, which agrees with the test, and Agresti and Min's (2005), which
    also allows for chance in how often the two sides differ.
    """
    wins, losses, rows = int((first & ~second).sum()), int((second & ~first).sum()), len(first)
    exact = (2 * _exact_interval(wins, wins + losses, alpha) - 1) * (wins + losses) / rows
    centre = (wins - losses) / (rows + 2)
    half = special.ndtri(1 - alpha / 2) * np.sqrt((wins + losses + 1) / (rows + 2) - centre**2)
    half /= np.sqrt(rows + 2)
    low, high = float(min(exact[0], centre - half)), float(max(exact[1], centre + half))
    return Difference((wins - losses) / rows, low, high, _exact_p(wins, wins + losses, 0.5), "McNemar's test")


def binomial(right: np.ndarray, figure: float, alpha: float) -> Difference:
    """One split's accuracy against a quoted figure, which is taken as exact."""
    hits, rows = int(right.sum()), len(right)
    low, high = (_exact_interval(hits, rows, alpha) - figure).tolist()
    return Difference(hits / rows - figure, low, high, _exact_p(hits, rows, figure), "binomial test")

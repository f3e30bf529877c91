"""Tests of a difference between two scores, one for each protocol. `alpha` is the false-alarm rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from kerasenti.plotting.messages import N_
from kerasenti.study.stats.intervals import t_half_width


@dataclass(frozen=True)
class Difference:
    """A difference between two scores, from -1 to 1, with its confidence interval and two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float
    test: str


def t_test(mean: float, variance: float, degrees: float, alpha: float, name: str) -> Difference:
    """Student's test of a difference, given the variance of that difference."""
    error = float(np.sqrt(variance))
    half, p = t_half_width(error, degrees, alpha), 2 * float(special.stdtr(degrees, -abs(mean) / error))
    return Difference(mean, mean - half, mean + half, p, name)


def fold_correction(folds: int) -> float:
    """Nadeau and Bengio's factor from the variance of one fold's difference to the variance of the mean."""
    return 1 / folds + 1 / (folds - 1)


def corrected_t(
    first: np.ndarray, second: np.ndarray, test_rows: int, alpha: float, alike: Sequence[np.ndarray] = ()
) -> Difference:
    """Nadeau and Bengio's (2003) t-test for k folds, which allows for their shared training rows.

    Args:
        first, second: A score for each fold.
        test_rows: Of one fold. Folds that agree exactly still get a standard deviation of half a row.
        alike: The scores of similar configurations on the same folds, to pool the variance over.
    """
    variance, degrees = _pooled_variance(np.array([first, second, *alike]), alpha)
    variance = max(variance, (0.5 / test_rows) ** 2) * fold_correction(len(first))
    return t_test(float(np.mean(first - second)), variance, degrees, alpha, N_("corrected resampled t-test"))


def _pooled_variance(scores: np.ndarray, alpha: float) -> tuple[float, int]:
    """The variance over folds (columns) of the first row minus the second, and its degrees of freedom.

    It is pooled over the rows, as in a two-way analysis of variance. Three guards allow for unequal
    variances. Another row that is noisier than the rest is left out. A pair that is noisier than the rest
    keeps its own variance. And the result is never below the pair's own variance.
    """
    own_degrees = scores.shape[1] - 1
    own = float(np.var(scores[0] - scores[1], ddof=1))
    while len(scores) > 2:
        total, degrees = _residual_squares(scores), (len(scores) - 1) * own_degrees
        others = min((np.delete(scores, row, 0) for row in range(2, len(scores))), key=_residual_squares)
        if _is_noisier(total - _residual_squares(others), own_degrees, total, degrees, alpha / len(scores)):
            scores = others
        elif _is_noisier(own * own_degrees / 2, own_degrees, total, degrees, alpha):
            break
        else:
            return max(own, 2 * total / degrees), degrees
    return own, own_degrees


def _residual_squares(scores: np.ndarray) -> float:
    """The sum of squares that is left when each row's and each column's mean has been taken out."""
    centred = scores - scores.mean(axis=0)
    return float(np.sum((centred - centred.mean(axis=1, keepdims=True)) ** 2))


def _is_noisier(part: float, part_degrees: int, total: float, degrees: int, alpha: float) -> bool:
    """The F-test of whether one part of a sum of squares has a larger variance than the rest."""
    rest_degrees = degrees - part_degrees
    critical = special.fdtri(part_degrees, rest_degrees, 1 - alpha)
    return bool(part / part_degrees > critical * (total - part) / rest_degrees)


def five_by_two_f(differences: np.ndarray, test_rows: int, alpha: float) -> Difference:
    """Alpaydin's (1999) combined F-test, on five pairs of folds.

    That test also rejects when the pairs disagree with each other, even if their mean is zero. So a t-test
    of the ten differences must reject too. The p-value is the larger of the two, and the interval is the
    wider, so the interval excludes zero exactly when p < alpha.
    """
    mean, least = float(np.mean(differences)), (0.5 / test_rows) ** 2
    within = max(float(np.var(differences.reshape(5, 2), axis=1, ddof=1).sum()), 5 * least)
    f_p = float(special.fdtrc(10, 5, np.sum(differences**2) / (2 * within)))
    # The F-test accepts a true difference d if 10 (mean - d)^2 is below this.
    accepted = 2 * within * special.fdtri(10, 5, 1 - alpha) - np.sum((differences - mean) ** 2)
    t = t_test(mean, max(float(np.var(differences, ddof=1)), least) / 10, 9, alpha, "")
    half = max(float(np.sqrt(max(accepted, 0) / 10)), t.high - mean)
    return Difference(mean, mean - half, mean + half, max(f_p, t.p), N_("5x2 cv F-test"))


def _exact(successes: int, trials: int, share: float, alpha: float) -> tuple[np.ndarray, float]:
    """Clopper and Pearson's interval, and the p-value against `share` that agrees with it."""
    from scipy import stats  # It takes half a second to import, and cross-validation does not need it.

    if not trials:
        return np.array([0.0, 1.0]), 1.0
    tails = [stats.binomtest(successes, trials, share, side).pvalue for side in ("less", "greater")]
    interval = stats.binomtest(successes, trials).proportion_ci(1 - alpha)
    return np.array(interval), float(min(1, 2 * min(tails)))


def mcnemar(first: np.ndarray, second: np.ndarray, alpha: float) -> Difference:
    """McNemar's exact test, on which rows of one split each side got right. The rows must be independent.

    The interval spans the exact one, which agrees with the test, and Agresti and Min's (2005), which
    also allows for chance in how often the two sides differ.
    """
    wins, losses, rows = int((first & ~second).sum()), int((second & ~first).sum()), len(first)
    share_won, p = _exact(wins, wins + losses, 0.5, alpha)
    exact_low, exact_high = (2 * share_won - 1) * (wins + losses) / rows
    centre = (wins - losses) / (rows + 2)
    variance = ((wins + losses + 1) / (rows + 2) - centre**2) / (rows + 2)
    half = special.ndtri(1 - alpha / 2) * np.sqrt(variance)
    low, high = float(min(exact_low, centre - half)), float(max(exact_high, centre + half))
    return Difference((wins - losses) / rows, low, high, p, N_("McNemar's test"))


def binomial(right: np.ndarray, quoted: float, alpha: float) -> Difference:
    """One split's accuracy against a quoted accuracy, which is taken as exact."""
    interval, p = _exact(int(right.sum()), len(right), quoted, alpha)
    low, high = (interval - quoted).tolist()
    return Difference(float(right.mean()) - quoted, low, high, p, N_("binomial test"))

"""The 95% confidence interval of one score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from kerasenti.study.run.store import Run
from kerasenti.support import metrics

_JACKKNIFE_BLOCKS = 40


@dataclass(frozen=True)
class Estimate:
    """A mean score, with its 95% confidence interval."""

    mean: float
    low: float
    high: float


def t_half_width(standard_error: float, degrees: float, alpha: float = 0.05) -> float:
    """Half of Student's interval, with `degrees` degrees of freedom."""
    return float(special.stdtrit(degrees, 1 - alpha / 2) * standard_error)


def across_folds(values: np.ndarray | list[float]) -> Estimate:
    """Student's interval. Folds share training rows, so it shows spread and is not a test."""
    mean, folds = float(np.mean(values)), len(values)
    if folds == 1:
        return Estimate(mean, mean, mean)
    half = t_half_width(np.std(values, ddof=1) / np.sqrt(folds), folds - 1)
    return Estimate(mean, mean - half, mean + half)


def wilson(share: float, rows: int) -> Estimate:
    """Wilson's interval for a share of independent rows."""
    from scipy import stats  # It takes half a second to import, and cross-validation does not need it.

    low, high = stats.binomtest(round(share * rows), rows).proportion_ci(method="wilson")
    return Estimate(share, min(share, float(low)), max(share, float(high)))


def on_one_split(runs: Sequence[Run], score: str, positive: int | None) -> Estimate:
    """A score's interval over the test rows. `runs` has a run for each seed, and their scores are averaged.

    It is Wilson's for the accuracy of distinct texts, and otherwise the jackknife's.
    """
    mean = float(np.mean([metrics.score(score, run.true, run.probabilities, positive) for run in runs]))
    if score == "accuracy" and runs[0].groups is None:
        return wilson(mean, len(runs[0].rows))
    variance, degrees = jackknife_variance(jackknife_scores(runs, score, positive), repeat_groups(runs[0]))
    half = t_half_width(np.sqrt(variance), degrees)
    return Estimate(mean, max(mean - half, 0), min(mean + half, 1))


def repeat_groups(run: Run) -> np.ndarray:
    """A number from 0 for each test row. Rows that repeat each other share one."""
    return np.arange(len(run.rows)) if run.groups is None else np.unique(run.groups, return_inverse=True)[1]


def jackknife_scores(runs: Sequence[Run], score: str, positive: int | None) -> np.ndarray:
    """The mean score of `runs`, with each block of their test rows left out in turn.

    A text and its repeats are in the same block. The blocks depend only on the split.
    """
    groups = repeat_groups(runs[0])
    blocks = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _JACKKNIFE_BLOCKS
    if not blocks.any():  # One distinct text has no variance to measure.
        return np.array([0.0, 1.0])
    scores = [
        [metrics.score(score, run.true[kept], run.probabilities[kept], positive) for run in runs]
        for kept in (blocks != block for block in np.unique(blocks))
    ]
    # An AUC is undefined without the only block that has one of the classes. Count it as chance.
    return np.nan_to_num(scores, nan=0.5).mean(axis=1)


def jackknife_variance(values: np.ndarray, groups: np.ndarray) -> tuple[float, int]:
    """A statistic's variance and degrees of freedom, from its values with each block left out.

    The variance that two more texts would cause is added, much as in Agresti and Coull's interval.
    Without it, an interval is too narrow when only a few rows decide the statistic.
    """
    degrees, sizes = len(values) - 1, np.bincount(groups)
    one_text = np.mean(sizes**2) / len(groups) ** 2
    return float(degrees * np.var(values) + 2 * one_text), degrees

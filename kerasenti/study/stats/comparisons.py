"""Compares a study's configurations on its metric, by the test that suits its protocol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import comb

import numpy as np

from kerasenti.plotting.messages import N_, _
from kerasenti.study.stats import intervals, significance
from kerasenti.study.stats.scores import StudyScores
from kerasenti.study.stats.significance import Difference
from kerasenti.support.errors import KerasentiError

ALPHA = 0.05

# Variance depends on the score, so it is pooled only over configurations that score within 3 points.
_ALIKE_SCORES = 0.03
# More than this adds time, and hardly any power.
_MOST_POOLED = 20


class MissingRunsError(KerasentiError):
    """A comparison needs runs that are not stored yet."""


@dataclass(frozen=True)
class Side:
    """One side of a comparison: a configuration's number, and optionally an epoch of its test curve."""

    number: int
    epoch: int | None = None


def difference(scores: StudyScores, first: Side, second: Side | float, alpha: float = ALPHA) -> Difference:
    """`first` − `second`. A number as `second` is a quoted score, which is taken as exact."""
    if not all(scores.finished(side.number) for side in (first, second) if isinstance(side, Side)):
        raise MissingRunsError(_("Some of the runs have no result."))
    if scores.folds == 1:
        if first.epoch:
            raise KerasentiError(_("Comparing epochs needs several folds."))
        return _on_one_split(scores, first, second, alpha)
    ours = fold_scores(scores, first)
    theirs = fold_scores(scores, second) if isinstance(second, Side) else np.full(scores.folds, second)
    test_rows = len(scores.by_fold(first.number)[1][0].rows)
    if scores.study["protocol"] == "5x2":
        return significance.five_by_two_f(ours - theirs, test_rows, alpha)
    alike = list(islice(_alike(scores, first, second), _MOST_POOLED)) if isinstance(second, Side) else []
    return significance.corrected_t(ours, theirs, test_rows, alpha, alike)


def corrected(scores: StudyScores, first: Side, second: Side | float, comparisons: int) -> Difference:
    """With Bonferroni's correction, which unlike Holm's has intervals that agree with it."""
    found = difference(scores, first, second, ALPHA / comparisons)
    return replace(found, p=min(1.0, found.p * comparisons))


def against_the_best(scores: StudyScores, numbers: Sequence[int]) -> list[tuple[int, int, Difference]]:
    """`(best, other, difference)` for each other finished configuration among `numbers`.

    The scores chose the best, so the correction counts every pair.
    """
    finished = [number for number in dict.fromkeys(numbers) if scores.finished(number)]
    ranked = sorted(finished, key=lambda number: -np.mean(scores.fold_scores(number)))
    pairs = comb(len(ranked), 2)
    return [
        (ranked[0], other, corrected(scores, Side(ranked[0]), Side(other), pairs)) for other in ranked[1:]
    ]


def against_the_full_model(scores: StudyScores, numbers: Sequence[int]) -> dict[int, Difference]:
    """Each finished variant − the full model, which is the first of `numbers`."""
    full, *variants = numbers
    return {
        number: corrected(scores, Side(number), Side(full), len(variants))
        for number in variants
        if scores.finished(number) and scores.finished(full)
    }


def fold_scores(scores: StudyScores, side: Side) -> np.ndarray:
    """The metric in each fold, averaged over seeds. The test curve of the epochs is always of accuracy."""
    if side.epoch:
        return np.array([record["test_accuracy"] for record in scores.by_epoch(side.number)[side.epoch - 1]])
    return np.array(scores.fold_scores(side.number))


def _alike(scores: StudyScores, first: Side, second: Side) -> Iterator[np.ndarray]:
    """The fold scores of the other points on the pair's curve that are of its kind and score near it."""
    kind = _kind(scores, first.number)
    if kind != _kind(scores, second.number):
        return
    pair = [fold_scores(scores, side) for side in (first, second)]
    seen = {values.tobytes() for values in pair}
    for side in _curve_through(scores, first, second):
        if scores.finished(side.number) and _kind(scores, side.number) == kind:
            values = fold_scores(scores, side)
            near = all(abs(values.mean() - own.mean()) <= _ALIKE_SCORES for own in pair)
            # Equal scores come from a setting that had no effect, and say nothing new about the variance.
            if near and values.tobytes() not in seen:
                seen.add(values.tobytes())
                yield values


def _kind(scores: StudyScores, number: int) -> str | None:
    """Networks, which are trained in epochs, are one kind. Each other model is a kind of its own."""
    trained_in_epochs = all(run.history for run in scores.runs[number].values())
    return None if trained_in_epochs else scores.configurations[number]["model"]


def _curve_through(scores: StudyScores, first: Side, second: Side) -> list[Side]:
    if first.epoch:
        return [Side(first.number, epoch) for epoch in range(1, len(scores.by_epoch(first.number)) + 1)]
    for curve in scores.study["curves"].values():
        for series in curve.values():
            sides = [Side(number) for _value, number in series]
            if first in sides and second in sides:
                return sides
    return []


def _on_one_split(scores: StudyScores, first: Side, second: Side | float, alpha: float) -> Difference:
    """An exact test if the rows are independent. Otherwise, a jackknife that keeps repeats together."""
    run = scores.by_fold(first.number)[1][0]
    if scores.metric == "accuracy" and scores.seeds == 1 and run.groups is None:
        if isinstance(second, Side):
            return significance.mcnemar(run.right, scores.by_fold(second.number)[1][0].right, alpha)
        return significance.binomial(run.right, second, alpha)

    def left_out(side: Side) -> np.ndarray:
        return intervals.jackknife_scores(scores.by_fold(side.number)[1], scores.metric, scores.positive)

    mean, values, sides = fold_scores(scores, first)[0], left_out(first), [first]
    if isinstance(second, Side):
        mean, values, sides = (
            mean - fold_scores(scores, second)[0],
            values - left_out(second),
            [first, second],
        )
    else:
        mean -= second
    parts = [intervals.jackknife_variance(values, intervals.repeat_groups(run))]
    for side in sides:  # The rows cannot show how training varies, but several seeds do.
        if spread := scores.seed_spread(side.number):
            parts.append((spread**2 / scores.seeds, scores.seeds - 1))
    variance = sum(part for part, _degrees in parts)
    degrees = variance**2 / sum(part**2 / own for part, own in parts)  # Welch and Satterthwaite.
    return significance.t_test(float(mean), variance, degrees, alpha, N_("jackknife t-test"))

"""Simulations of how often a verdict is wrong. `pytest -s` prints the rates in docs/replication.md."""

import copy

import numpy as np
import pytest
from stored_studies import run_of, stored

from kerasenti.study.stats import significance, verdicts
from kerasenti.study.stats.comparisons import Side, difference
from kerasenti.study.stats.power import detectable_difference


def rate(name, outcomes):
    share = float(np.mean(list(outcomes)))
    print(f"\n{name}: {share:.1%}", end="")
    return share


def is_alarm(found):
    return found.low > 0 or found.high < 0


def is_tie(found):
    """Whether the interval lies within the margin, which "no difference" needs."""
    return max(-found.low, found.high) < verdicts.EQUIVALENCE_MARGIN


def refitted(protocol, lead, rng, rows=300):
    """Learners of the nearest class mean, each with features of its own, are refitted on every fold."""
    learners, y = 6 if "pooled" in protocol else 2, np.arange(rows) % 2
    separations = 0.4 + lead * (np.arange(learners) == 0)
    x = rng.normal(size=(learners, rows, 10)) + separations[:, None, None] * y[:, None]
    folds, repeats = {"10-fold": (10, 1), "5x2": (2, 5)}.get(protocol, (3, 1))
    right = []
    for test in [test for _ in range(repeats) for test in np.split(rng.permutation(rows), folds)]:
        train = np.delete(np.arange(rows), test)
        means = [x[:, train[y[train] == label]].mean(axis=1, keepdims=True) for label in (0, 1)]
        right.append(np.argmin([((x[:, test] - mean) ** 2).sum(axis=2) for mean in means], axis=0) == y[test])
    if protocol == "holdout":
        return significance.mcnemar(*right[0], 0.05)
    first, second, *alike = np.mean(right, axis=2).T
    if protocol == "5x2":
        return significance.five_by_two_f(first - second, rows // 2, 0.05)
    return significance.corrected_t(first, second, rows // folds, 0.05, alike)


@pytest.mark.parametrize("protocol", ["3-fold", "3-fold, pooled", "10-fold", "5x2", "holdout"])
def test_equal_learners_are_seldom_told_apart_and_a_real_lead_is_found(protocol):
    rng = np.random.default_rng(0)
    assert rate(f"Refitted, {protocol}", (is_alarm(refitted(protocol, 0, rng)) for _ in range(400))) < 0.06
    assert np.mean([is_alarm(refitted(protocol, 0.8, rng)) for _ in range(40)]) > 0.6


def on_a_curve(rng, noise, folds, lead=0.0, correlation=0.0):
    """Each configuration has its own standard deviation. The first two are compared."""
    shared = np.sqrt(correlation / (1 - correlation)) * rng.normal(size=(len(noise), 1))
    first, second, *alike = (rng.normal(size=(len(noise), folds)) + shared) * np.c_[noise]
    return significance.corrected_t(first + lead, second, 20_000, 0.05, alike)


@pytest.mark.parametrize("folds", [3, 5])
@pytest.mark.parametrize("times", [1, 3, 10])
def test_pooling_with_unequal_variances(times, folds):
    """One of eight configurations is `times` as noisy. A tie is false at a true difference of one point."""
    rng, noise = np.random.default_rng(0), np.array([times] + [1] * 7) * 0.004 / (1 + times)
    name = f"{folds} folds, {times} times the noise"
    assert rate(name, (is_alarm(on_a_curve(rng, noise, folds)) for _ in range(1000))) < 0.06
    assert rate(f"{name}, ties", (is_tie(on_a_curve(rng, noise, folds, 0.01)) for _ in range(1000))) < 0.05


@pytest.mark.parametrize(("times", "limit"), [(1, 0.06), (3, 0.15)])
def test_pooling_at_the_full_correlation_that_the_corrected_test_allows_for(times, limit):
    rng, noise = np.random.default_rng(0), np.array([times] + [1] * 7) * 0.002
    outcomes = (is_alarm(on_a_curve(rng, noise, 3, correlation=1 / 3)) for _ in range(1000))
    assert rate(f"Correlated folds, {times} times the noise", outcomes) < limit


def with_repeats(scores, rng, texts, disagreement, lead=0.0, clustered=True):
    """Two models on one split whose texts are repeated. A model treats a text and its repeats alike."""
    groups = np.repeat(np.arange(texts), rng.geometric(0.35, texts))
    draw = rng.random(texts)[groups]
    first, second = draw > (disagreement - lead) / 2, draw < 1 - (disagreement + lead) / 2
    if not clustered:
        return significance.mcnemar(first, second, 0.05)
    scores = copy.deepcopy(scores)
    scores.runs = [{(1, 0): run_of(right, groups=groups)} for right in (first, second)]
    return difference(scores, Side(0), Side(1))


def test_one_split_with_repeated_texts(tmp_path):
    scores, rng = stored(tmp_path, {"a": [1], "b": [1]}, protocol="holdout"), np.random.default_rng(0)
    rows = (is_alarm(with_repeats(scores, rng, 200, 0.2, clustered=False)) for _ in range(200))
    assert rate("Repeats, taken as independent rows", rows) > 0.2
    assert rate("Repeats", (is_alarm(with_repeats(scores, rng, 200, 0.2)) for _ in range(300))) < 0.07
    assert (
        rate("Repeats, ties", (is_tie(with_repeats(scores, rng, 500, 0.012, 0.01)) for _ in range(300)))
        < 0.07
    )


@pytest.mark.parametrize(("protocol", "folds"), [("kfold", 3), ("kfold", 10), ("5x2", 10)])
def test_the_detectable_difference_is_detected(protocol, folds):
    rng, lead = np.random.default_rng(0), detectable_difference(protocol, 2000, folds)
    trials = rng.normal(lead, np.sqrt(0.06 / 2000 + 0.003**2), (300, folds))
    if protocol == "5x2":
        found = [significance.five_by_two_f(each, 2000, 0.05) for each in trials]
    else:
        found = [significance.corrected_t(each, np.zeros(folds), 2000, 0.05) for each in trials]
    assert 0.7 < rate(f"Power, {protocol} {folds}", map(is_alarm, found)) < 0.95

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kerasenti.study.stats import significance
from kerasenti.support import metrics


def test_the_corrected_t_test_on_small_numbers():
    found = significance.corrected_t(np.array([0.01, 0.02, 0.03]), 1000, 0.05)
    assert found.p == pytest.approx(2 * stats.t.sf(0.02 / 0.01 / np.sqrt(1 / 3 + 1 / 2), 2))
    assert (found.low, found.high) == pytest.approx((-0.01928, 0.05928), abs=1e-5)


def test_the_f_test_on_small_numbers():
    found = significance.five_by_two_f(np.array([0.01, 0.03] * 5), 1000, 0.05)
    assert found.p == pytest.approx(stats.f.sf(2.5, 10, 5))
    assert found.low < 0 < found.mean


@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 50))
def test_mcnemars_p_is_the_exact_one_and_its_interval_never_says_more(wins, losses, ties):
    first, second = (
        np.repeat(side, [wins, losses, ties]) for side in ([True, False, True], [False, True, True])
    )
    found = significance.mcnemar(first, second, 0.05)
    assert found.p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1)
    assert found.low <= found.mean <= found.high
    assert found.p < 0.05 or found.low <= 0 <= found.high


def test_one_split_against_a_quoted_figure():
    found = significance.binomial(np.arange(100) < 90, 0.8, 0.05)
    assert (found.low + 0.8, found.high + 0.8) == pytest.approx(stats.binomtest(90, 100).proportion_ci())


def right_rows(x, y, train, test):
    """Nearest class mean, on each side's own features."""
    means = [x[:, train[y[train] == label]].mean(axis=1, keepdims=True) for label in (0, 1)]
    return np.argmin([((x[:, test] - mean) ** 2).sum(axis=2) for mean in means], axis=0) == y[test]


def alarm_rate(protocol, lead, trials=400, rows=300):
    """How often two learners, refitted on every fold, are told apart. With no lead they are equally good."""
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(trials):
        y = np.arange(rows) % 2
        x = rng.normal(size=(2, rows, 10)) + np.array([0.4 + lead, 0.4])[:, None, None] * y[:, None]
        folds = {"3-fold": 3, "10-fold": 10, "5x2": 2, "holdout": 3}[protocol]
        tests = [
            t for _ in range(5 if protocol == "5x2" else 1) for t in np.split(rng.permutation(rows), folds)
        ]
        right = [right_rows(x, y, np.setdiff1d(np.arange(rows), test), test) for test in tests]
        if protocol == "holdout":
            found = significance.mcnemar(*right[0], 0.05)
        else:
            test = significance.five_by_two_f if protocol == "5x2" else significance.corrected_t
            found = test(np.array([a.mean() - b.mean() for a, b in right]), len(tests[0]), 0.05)
        alarms += found.low > 0 or found.high < 0
    return alarms / trials


@pytest.mark.parametrize("protocol", ["3-fold", "10-fold", "5x2", "holdout"])
def test_false_alarms_stay_near_5_percent_and_a_real_lead_is_found(protocol):
    assert alarm_rate(protocol, lead=0) < 0.07
    assert alarm_rate(protocol, lead=0.8, trials=40) > 0.6


def test_calibration_error_on_small_numbers():
    stated = np.array([0.95, 0.95, 0.25, 0.25])
    error = metrics.calibration_error(np.array([1, 1, 1, 0]), np.stack([1 - stated, stated], axis=1))
    assert error == pytest.approx((0.05 + 0.25) / 2)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from stored_studies import stored

from kerasenti.study.stats import significance
from kerasenti.study.stats.comparisons import Side, difference
from kerasenti.study.stats.power import detectable_difference


def test_the_corrected_t_test_on_small_numbers():
    found = significance.corrected_t(np.array([0.01, 0.02, 0.03]), np.zeros(3), 1000, 0.05)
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


@given(st.floats(-0.03, 0.03), st.integers(0, 1000), st.sampled_from([0.05, 0.01]), st.floats(0, 0.03))
def test_the_5x2_interval_excludes_zero_exactly_when_p_is_small(lead, seed, alpha, between_pairs):
    rng = np.random.default_rng(seed)
    differences = lead + rng.normal(0, 0.005, 10) + np.repeat(rng.normal(0, between_pairs, 5), 2)
    found = significance.five_by_two_f(differences, 1000, alpha)
    assert (found.p < alpha) == (found.low > 0 or found.high < 0)


CURVE = {
    0.1: [0.900, 0.911, 0.918],
    0.2: [0.902, 0.908, 0.921],
    0.3: [0.899, 0.912, 0.920],
    0.4: [0.903, 0.910, 0.917],
}


def width(folder, accuracies, factor="dropout"):
    found = difference(stored(folder, accuracies, factor), Side(0), Side(1))
    return found.high - found.low


def test_variance_is_pooled_only_over_like_configurations(tmp_path):
    pair = dict(list(CURVE.items())[:2])
    alone, pooled = width(tmp_path, pair), width(tmp_path, CURVE)
    assert pooled < 0.6 * alone
    assert width(tmp_path, CURVE | {0.5: [0.95, 0.87, 0.91]}) == pooled  # Much noisier.
    assert width(tmp_path, CURVE | {0.9: [0.500, 0.511, 0.519]}) == pooled  # Far lower.
    assert width(tmp_path, pair | {0.3: CURVE[0.1], 0.4: CURVE[0.2]}) == alone  # Copies.
    assert (
        width(tmp_path, dict(zip(["svm", "nb", "knn", "rf"], CURVE.values(), strict=True)), "model") == alone
    )


def test_seeds_are_not_extra_folds(tmp_path):
    once = difference(stored(tmp_path, CURVE, "dropout"), Side(0), Side(1))
    thrice = stored(
        tmp_path, {value: np.repeat(folds, 3) for value, folds in CURVE.items()}, "dropout", seeds=3
    )
    found = difference(thrice, Side(0), Side(1))
    assert (found.low, found.p) == pytest.approx((once.low, once.p))


def test_on_one_split_seeds_that_disagree_widen_the_interval(tmp_path):
    def found(accuracies):
        scores = stored(tmp_path, {"a": accuracies, "b": [0.85] * 3}, seeds=3, protocol="holdout")
        return difference(scores, Side(0), Side(1))

    assert found([0.9] * 3).low > 0 > found([0.99, 0.9, 0.81]).low


@pytest.mark.parametrize("metric", ["macro_f1", "f1", "auc"])
@pytest.mark.parametrize("folds", [1, 3])
def test_the_metric_drives_the_test(metric, folds, tmp_path):
    scores = stored(tmp_path, {"a": [0.9, 0.91, 0.89][:folds], "b": [0.7] * folds}, metric=metric)
    found = difference(scores, Side(0), Side(1))
    assert found.mean == pytest.approx(scores.estimate(0, metric).mean - scores.estimate(1, metric).mean)
    assert 0 < found.low < found.mean


def test_more_rows_folds_and_seeds_detect_a_smaller_difference():
    base = detectable_difference("kfold", 1000, 3)
    assert detectable_difference("kfold", 600, 5) < base
    assert detectable_difference("kfold", 10_000, 3) < base
    assert detectable_difference("kfold", 1000, 3, seeds=3) < base
    assert 0.02 < detectable_difference("holdout", 1000, 1) < 0.03

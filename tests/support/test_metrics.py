import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from kerasenti.support import metrics


@given(st.integers(2, 4), st.integers(0, 1000))
def test_scores_are_scikit_learns_even_with_ties(classes, seed):
    rng = np.random.default_rng(seed)
    true = rng.permutation(np.arange(30) % classes)
    weights = rng.integers(1, 5, (30, classes))
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    names, predicted = list("abcd"[:classes]), probabilities.argmax(axis=1)
    ours = metrics.summary(true, probabilities, names, None)
    theirs = reference.classification_report(
        true, predicted, target_names=names, output_dict=True, zero_division=0
    )
    assert ours["f1"] == ours["macro_f1"] == pytest.approx(theirs["macro avg"]["f1-score"])
    assert ours["precision"] == pytest.approx(theirs["macro avg"]["precision"])
    for name in names:
        assert list(ours["per_class"][name].values()) == pytest.approx(list(theirs[name].values()))
    given_to_auc = probabilities[:, 1] if classes == 2 else probabilities
    assert ours["auc"] == pytest.approx(reference.roc_auc_score(true, given_to_auc, multi_class="ovr"))
    first = (true == 0, probabilities[:, 0])
    assert metrics.average_precision(*first) == pytest.approx(reference.average_precision_score(*first))


@pytest.mark.parametrize(
    ("polarities", "positive", "recall"),
    [((1, -1), "a", 1), ((-1, 1), "b", 0.5), (None, None, 0.75), ((-1, 0), None, 0.75)],
)
def test_polarity_chooses_the_positive_class_and_order_never_does(polarities, positive, recall):
    found = metrics.summary(
        np.array([0, 1, 1]), np.array([[0.9, 0.1], [0.6, 0.4], [0.1, 0.9]]), "ab", polarities
    )
    assert (found["positive_class"], found["recall"]) == (positive, recall)


def test_rows_of_one_class_have_no_auc():
    assert metrics.auc(np.zeros(2, int), np.array([[0.9, 0.1], [0.6, 0.4]])) is None


def test_calibration_error_on_small_numbers():
    stated = np.array([0.95, 0.95, 0.25, 0.25])
    error = metrics.calibration_error(np.array([1, 1, 1, 0]), np.stack([1 - stated, stated], axis=1))
    assert error == pytest.approx((0.05 + 0.25) / 2)


def test_a_class_with_no_rows_is_not_averaged_in():
    true, predicted = np.array([0, 0, 2, 2]), [0, 0, 2, 1]
    found = metrics.summary(true, np.eye(3)[predicted], ["negative", "neutral", "positive"], (-1, 0, 1))
    assert (found["precision"], found["recall"]) == (1, 0.75)
    assert found["macro_f1"] == pytest.approx((1 + 2 / 3) / 2)

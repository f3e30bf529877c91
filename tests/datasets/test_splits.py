from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.datasets import splits
from kerasenti.text.repeats import repeat_groups

rows = st.lists(
    st.tuples(st.integers(0, 40), st.sampled_from(["", "！", " 。", "<br />"]), st.sampled_from("ab"))
)


def test_repeats_differ_only_in_form():
    texts = ["很好ＯＫ！", " 很好, ok<br />", "很不好ok", "👍", "👎"]
    assert repeat_groups(texts).tolist() == [0, 0, 1, 2, 3]


@given(rows, st.integers(2, 4), st.integers(0, 9))
def test_folds_test_every_row_once_and_no_repeat_straddles(rows, folds, seed):
    rows = [(100 + n, "", "ab"[n % 2]) for n in range(8)] + rows
    names, labels = np.array([name for name, _, _ in rows]), [label for _, _, label in rows]
    groups = repeat_groups(f"评论{name}{tail}" for name, tail, _ in rows)
    made = splits.kfold(labels, groups, folds, seed)
    assert sorted(np.concatenate([test for _, test in made])) == list(range(len(rows)))
    for train, test in [*made, splits.holdout(labels, groups, 0.3, seed)]:
        assert len(train) + len(test) == len(rows)
        assert not set(names[train]) & set(names[test])
        assert {labels[row] for row in train} == {labels[row] for row in test} == {"a", "b"}


def test_folds_and_samples_are_stratified():
    labels = ["rare"] * 10 + ["common"] * 190
    for _, test in splits.kfold(labels, np.arange(200), 5, 0):
        assert Counter(labels[row] for row in test) == {"rare": 2, "common": 38}
    assert Counter(labels[row] for row in splits.sample(labels, 60, 0)) == {"rare": 3, "common": 57}


def test_a_class_with_fewer_rows_than_folds_is_named():
    with pytest.raises(KerasentiError, match="'rare' has 2 distinct texts, fewer than the 3 folds"):
        splits.kfold(["rare"] * 2 + ["common"] * 9, np.arange(11), 3, 0)

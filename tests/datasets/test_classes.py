import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.datasets import Classes


@pytest.mark.parametrize(
    ("most_negative_first", "names", "polarities"),
    [
        (["差评", "好评"], ["negative", "positive"], [-1, 1]),
        (["讨厌", "喜欢"], ["讨厌", "喜欢"], [-1, 1]),
        (["不推荐", "推荐"], ["不推荐", "推荐"], [-1, 1]),
        (
            ["很不喜欢", "不太喜欢", "一般", "非常喜欢"],
            ["很不喜欢", "不太喜欢", "neutral", "非常喜欢"],
            [-1, -1, 0, 1],
        ),
        ([False, True], ["negative", "positive"], [-1, 1]),
        ([-1, 0, 1], ["negative", "neutral", "positive"], [-1, 0, 1]),
        ([1, 2, 3, 5], ["very_negative", "negative", "neutral", "very_positive"], [-1, -1, 0, 1]),
        (["neg", "negative", "pos"], ["neg", "negative", "pos"], [-1, -1, 1]),
    ],
)
def test_order_names_and_polarities(most_negative_first, names, polarities):
    classes = Classes.of(np.array(most_negative_first * 2))
    assert classes.values == tuple(sorted(most_negative_first))
    assert [classes.values[index] for index in classes.order] == most_negative_first
    assert classes.ordered_names == names
    assert [classes.polarities[index] for index in classes.order] == polarities


@pytest.mark.parametrize("labels", [["A", "B"], [1, 2], [0, 1, 2], ["是", "否"], ["positive", "spam"]])
def test_polarity_is_never_guessed(labels):
    assert Classes.of(labels).polarities is None
    with pytest.raises(KerasentiError, match=r"Ranking needs the polarity.*--labels"):
        Classes.of(labels).require_polarities("ranking")


@pytest.mark.parametrize("meanings", ["0=positive,1=negative", "0＝好评，1＝差评", {0: "pos", 1.0: "NEG"}])
def test_meanings_come_before_any_rule(meanings):
    assert Classes.of([0, 1], meanings).polarities == (1, -1)


@pytest.mark.parametrize("meanings", ["A", "A=", "A=postive", "A=positive,a=negative", ["A"], {"A": 1}])
def test_bad_meanings(meanings):
    with pytest.raises(KerasentiError, match="--labels"):
        Classes.of(["A", "B"], meanings)


def test_numbers_of_labels_written_another_way():
    assert Classes.of(["喜欢", "讨厌"]).numbers(["negative", "喜欢"]).tolist() == [1, 0]
    assert Classes.of(["negative", "positive"]).numbers([1, 0]).tolist() == [1, 0]
    assert Classes.of([0, 1]).numbers(["好评", "差评"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("known", "labels"),
    [
        ([0, 1], ["neutral"]),
        (["negative", "neutral", "positive"], [0, 1]),
        (["angry", "happy", "x"], ["sad"]),
    ],
)
def test_a_label_that_the_classes_lack(known, labels):
    with pytest.raises(KerasentiError, match="never saw the label"):
        Classes.of(known).numbers(labels)


@given(
    st.lists(st.integers(-2, 11))
    | st.lists(st.sampled_from(["pos", "好", "差", "喜欢", "x", "X", "1", "4星"]))
)
def test_values_and_names_both_number_the_labels(labels):
    classes = Classes.of(labels)
    assert [classes.values[number] for number in classes.numbers(labels)] == labels
    assert classes.numbers(classes.ordered_names).tolist() == list(classes.order)

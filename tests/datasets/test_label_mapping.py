import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.datasets import MAX_CLASSES, normalise_labels

NEG, NEU, POS = "negative", "neutral", "positive"


@pytest.mark.parametrize(
    ("values", "stars", "expected"),
    [
        ([0, 1.0, "1"], 2, [NEG, POS, POS]),
        ([-1, 0, "+1"], 2, [NEG, NEU, POS]),
        ([True, "FALSE"], 2, [POS, NEG]),
        (["好评", "中性", "消极"], 2, [POS, NEU, NEG]),
        ([1, 2, 3, 4, 5], 2, [NEG, NEG, POS, POS, POS]),
        ([1, 2.5, 3, 4, 5], 3, [NEG, NEG, NEU, POS, POS]),
        ([1, 2, 3, 4, 5], 5, ["very_negative", NEG, NEU, POS, "very_positive"]),
        (["1 star", "2星"], 2, [NEG, NEG]),
        ([0, 1, 2], 2, ["0", "1", "2"]),
        ([1, 2, 3], 2, ["1", "2", "3"]),
        (["joy", "Joy ", "joy", "Anger", "Neutral"], 2, ["joy", "joy", "joy", "Anger", NEU]),
        ([], 2, []),
    ],
)
def test_mapping(values, stars, expected):
    assert normalise_labels(values, stars) == expected


@pytest.mark.parametrize(
    ("values", "stars", "message"),
    [
        ([1, None], 2, "Row 2 has no label"),
        ([float("nan")], 2, "Row 1 has no label"),
        ([0.25, 0.75], 2, "neither classes nor stars"),
        ([1], 4, "--stars"),
        (range(MAX_CLASSES + 1), 2, "limit is 100 classes"),
    ],
)
def test_refusals(values, stars, message):
    with pytest.raises(KerasentiError, match=message):
        normalise_labels(values, stars)


@given(
    st.lists(st.integers(-1, 7)) | st.lists(st.sampled_from(["pos", "差评", "Joy", "joy", "中"])),
    st.sampled_from([2, 3, 5]),
)
def test_mapping_twice_changes_nothing(values, stars):
    labels = normalise_labels(values, stars)
    assert normalise_labels(labels) == labels

import csv

import numpy as np
import pytest
import samples

from kerasenti import KerasentiError, SentimentClassifier, evaluate
from kerasenti.datasets import Classes, Corpus
from kerasenti.training.adaptation import adapt, starting_weights
from kerasenti.training.loading import load_model

# In this domain 声音大 is praise and 声音小 is a complaint, which the base cannot know.
SPEAKERS = {
    f"{filler}，{thing}声音{size}": label
    for filler in samples.FILLERS
    for thing in ("音箱", "喇叭", "门铃")
    for size, label in (("大", "positive"), ("小", "negative"))
}


@pytest.fixture(scope="module")
def base():
    return SentimentClassifier("svm").fit(*samples.reviews()).trained_


def test_it_learns_the_new_domain_and_keeps_the_old_one(base, tmp_path):
    adapted = adapt(base, SPEAKERS, SPEAKERS.values())
    adapted.save(tmp_path / "adapted")
    texts = ["闹钟声音大", "闹钟声音小", "屏幕很好", "电池太差"]
    assert (
        SentimentClassifier.load(tmp_path / "adapted").predict(texts).tolist() == ["positive", "negative"] * 2
    )
    np.testing.assert_allclose(
        load_model(tmp_path / "adapted").predict_proba(texts), adapted.predict_proba(texts)
    )


def test_two_rows_leave_the_base_almost_as_it_was(base):
    texts, _ = samples.reviews(seed=1)
    adapted = adapt(base, ["声音大", "声音小"], ["positive", "negative"])
    np.testing.assert_allclose(adapted.predict_proba(texts), base.predict_proba(texts), atol=0.05)


def test_rows_of_the_base_and_of_the_new_domain_both_count_as_seen(base):
    texts, labels = samples.reviews()
    corpus = Corpus(
        "mixed", [texts[0], next(iter(SPEAKERS)), "从未见过"], [labels[0], "positive", "negative"]
    )
    scores = evaluate(adapt(base, SPEAKERS, SPEAKERS.values()), corpus)
    assert (scores["seen"], scores["rows"]) == (2, 1)


def test_an_adapted_model_can_be_adapted_again(base, tmp_path):
    once = adapt(base, SPEAKERS, SPEAKERS.values())
    adapt(once, *samples.reviews({"negative": 20, "neutral": 40, "positive": 20})).save(tmp_path / "twice")
    twice = SentimentClassifier.load(tmp_path / "twice")
    assert twice.predict(["屏幕糟糕", "屏幕凑合", "屏幕不错"]).tolist() == ["negative", "neutral", "positive"]


def test_each_new_class_starts_from_the_same_polarity():
    two, three = Classes.of(["negative", "positive"]), Classes.of(["negative", "neutral", "positive"])
    assert starting_weights(two, three).tolist() == [[1, 0.5, 0], [0, 0.5, 1]]
    assert starting_weights(three, two).tolist() == [[1, 0], [0, 0], [0, 1]]


def test_classes_with_no_polarity_are_refused(base):
    with pytest.raises(KerasentiError, match="--from"):
        adapt(base, ["屏幕很大", "快递到了"], ["screen", "delivery"])


def test_the_sheet_to_label_trains_a_model_from_general(command, tmp_path):
    reviews, sheet = tmp_path / "reviews.txt", tmp_path / "to-label.csv"
    reviews.write_text("\n".join(SPEAKERS), encoding="utf-8")
    assert command("predict", reviews, "--to-label", sheet)[0] == 0
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([row, text, SPEAKERS[text]] for row, text, _ in rows)])
    assert command("train", sheet, "--from", "general", "--out", tmp_path / "mine")[0] == 0
    predictions = SentimentClassifier.load(tmp_path / "mine").predict(["闹钟声音大", "闹钟声音小"])
    assert predictions.tolist() == ["positive", "negative"]

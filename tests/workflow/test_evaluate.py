import json
from pathlib import Path

import pytest
import samples

from kerasenti import KerasentiError, SentimentClassifier, evaluate, train
from kerasenti.datasets import Corpus

OLD = Path(__file__).parents[1] / "stored" / "format-1" / "svm"


@pytest.fixture(scope="module")
def three_classes():
    return SentimentClassifier("svm").fit(*samples.reviews({"negative": 40, "neutral": 40, "positive": 40}))


def new(texts):
    return [f"另外，{text}" for text in texts]


def test_rows_that_the_model_has_seen_are_kept_out_of_the_headline(tmp_path):
    texts, labels = samples.reviews()
    train(Corpus("own", texts, labels), "svm", out=tmp_path / "model")
    repeats = [f" {text.replace('，', ' ').replace('质量', '質量')}！" for text in texts]
    with pytest.raises(KerasentiError, match="trained on all 120"):
        evaluate(tmp_path / "model", Corpus("same", repeats, labels))
    wrong = Corpus("mixed", repeats + new(texts[:10]), labels + ["positive"] * 10)
    scores = evaluate(tmp_path / "model", wrong)
    assert (scores["rows"], scores["accuracy"], scores["seen"]) == (10, 0, 120)
    assert (scores["all"]["rows"], scores["all"]["accuracy"]) == (130, 120 / 130)


def test_an_official_test_set_is_also_reported_whole(tmp_path, command):
    texts, labels = samples.reviews()
    (tmp_path / "split").mkdir()
    samples.write_csv(tmp_path / "split" / "train.csv", texts, labels)
    samples.write_csv(
        tmp_path / "split" / "test.csv", texts[:4] + new(texts[58:62]), labels[:4] + labels[58:62]
    )
    command("train", tmp_path / "split", "--model", "svm", "--out", tmp_path / "model")
    lines = command("evaluate", tmp_path / "model", tmp_path / "split")[1].splitlines()
    assert [line.split()[3] for line in lines[1:3]] == ["4", "8"]
    scores = json.loads(command("evaluate", tmp_path / "model", tmp_path / "split", "--json")[1])
    assert (scores["unseen"]["rows"], scores["macro_f1"], scores["auc"]) == (4, 1, 1)
    assert scores["per_class"]["negative"]["support"] == 2


def test_a_folder_of_dev_and_test_never_trains_on_the_test_rows(tmp_path):
    texts, labels = samples.reviews()
    samples.write_csv(tmp_path / "dev.csv", texts[::2], labels[::2])
    samples.write_csv(tmp_path / "test.csv", texts[1::2], labels[1::2])
    scores = evaluate(train(tmp_path, "nb"), tmp_path)
    assert (scores["rows"], scores["seen"]) == (60, 0)


def test_an_older_checkpoint_says_that_it_cannot_check(capfd):
    scores = evaluate(OLD, Corpus("own", *samples.reviews()))
    assert (scores["rows"], scores["seen"]) == (120, None)
    assert "cannot check" in capfd.readouterr().err


@pytest.mark.parametrize(("good", "bad"), [("好评", "差评"), ("喜欢", "讨厌"), (1, 0), (True, False)])
def test_f1_is_the_positive_classs_whatever_the_sort_order(good, bad):
    texts, labels = samples.reviews()
    model = SentimentClassifier("svm").fit(texts, [good if label == "positive" else bad for label in labels])
    # Two negative reviews and two positive ones, of which three are labelled positive.
    scores = evaluate(model, Corpus("own", new(texts[58:62]), [bad, good, good, good]))
    assert (scores["precision"], scores["recall"], scores["confusion"]) == (1, 2 / 3, [[1, 0], [1, 2]])


def test_with_unknown_polarity_f1_is_the_macro_average():
    texts, labels = samples.reviews()
    model = SentimentClassifier("svm").fit(texts, ["甲" if label == "positive" else "乙" for label in labels])
    scores = evaluate(model, Corpus("own", new(texts[58:62]), ["乙", "甲", "甲", "甲"]))
    assert (scores["positive_class"], scores["f1"]) == (None, scores["macro_f1"])


def test_evaluation_on_one_class_only():
    texts, labels = samples.reviews()
    model = SentimentClassifier("svm").fit(texts, [int(label == "positive") for label in labels])
    scores = evaluate(model, Corpus("good", new(texts[60:]), labels[60:]))
    assert (scores["accuracy"], scores["f1"], scores["confusion"]) == (1, 1, [[0, 0], [0, 60]])


def test_evaluation_names_a_label_that_the_model_never_saw(three_classes):
    with pytest.raises(KerasentiError, match="never saw the label 'spam'"):
        evaluate(three_classes, Corpus("odd", ["好", "买买买"], ["positive", "spam"]))


def test_evaluation_reads_numbers_as_the_models_classes(three_classes, tmp_path):
    texts = ["屏幕太差", "屏幕一般", "屏幕很好"]
    stars = samples.write_csv(tmp_path / "stars.csv", new(texts), [1, 3, 5])
    assert evaluate(three_classes, stars)["confusion"] == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    with pytest.raises(KerasentiError, match="negative or neutral"):
        evaluate(three_classes, samples.write_csv(tmp_path / "two.csv", new(texts[1:]), [0, 1]))
    own = SentimentClassifier("nb").fit(texts * 2, [0, 1, 2] * 2)
    assert evaluate(own, samples.write_csv(tmp_path / "some.csv", new(texts[:2]), [0, 1]))["accuracy"] == 1


def test_general_reads_0_and_1_as_negative_and_positive(tmp_path):
    file = samples.write_csv(tmp_path / "two.csv", new(["屏幕太差", "屏幕很好", "电池不错"]), [0, 1, 1])
    by_class = evaluate("general", file)["per_class"]
    assert [own["support"] for own in by_class.values()] == [1, 0, 2]

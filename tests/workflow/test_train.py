import re

import pytest
import samples

from kerasenti import KerasentiError, SentimentClassifier, train
from kerasenti.datasets import Corpus


def test_a_place_that_cannot_be_written_is_refused_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr(SentimentClassifier, "fit", lambda *_: pytest.fail("It trained."))
    (tmp_path / "file").write_text("mine")
    for out in (tmp_path / "file" / "model", tmp_path / ("long" * 100)):
        with pytest.raises(KerasentiError, match="Cannot write"):
            train(Corpus("own", *samples.reviews()), "nb", out=out)


def test_a_model_that_cannot_be_saved_is_kept_elsewhere(tmp_path, monkeypatch, own_cache):
    fit = SentimentClassifier.fit

    def fit_while_a_file_arrives(self, *rows):
        (tmp_path / "model").mkdir()
        (tmp_path / "model" / "notes.txt").write_text("mine")
        return fit(self, *rows)

    monkeypatch.setattr(SentimentClassifier, "fit", fit_while_a_file_arrives)
    with pytest.raises(KerasentiError, match="will not be replaced") as failure:
        train(Corpus("own", *samples.reviews()), "nb", out=tmp_path / "model")
    rescued = re.search("saved to (.*) instead", str(failure.value))[1]
    for model in (SentimentClassifier.load(rescued), failure.value.model):
        assert model.predict(["屏幕糟糕"]).tolist() == ["negative"]
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


def test_labels_say_what_unknown_words_mean(tmp_path):
    texts, labels = samples.reviews()
    path = samples.write_csv(
        tmp_path / "own.csv", texts, ["甲" if label == "positive" else "乙" for label in labels]
    )
    assert train(path, "lexicon", labels="甲=positive,乙=negative").predict(["很失望"]).tolist() == [
        "negative"
    ]


def test_a_sheet_that_is_not_filled_in_says_so(tmp_path):
    sheet = samples.write_csv(tmp_path / "todo.csv", ["屏幕很好", "电池太差"], ["", ""])
    with pytest.raises(KerasentiError, match="has no labels yet"):
        train(sheet, "svm")

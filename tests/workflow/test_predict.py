import csv
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError, SentimentClassifier, load_corpus, predict_file, sentiment
from kerasenti.runtime.uncertain import MostUncertain
from kerasenti.training.models import find


@pytest.fixture(scope="module")
def model():
    return SentimentClassifier("svm").fit(*samples.reviews())


@pytest.fixture
def source(tmp_path):
    lines = ["review", "屏幕很好", "此用户没有填写评价", "昨天收到", "电池糟糕", "昨天收到！", "朋友介绍"]
    (tmp_path / "in.csv").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "in.csv"


def read(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_placeholder_gets_no_prediction(model, source, tmp_path):
    predict_file(model, source, tmp_path / "out.csv")
    assert [row[1] for row in read(tmp_path / "out.csv")[:3]] == ["prediction", "positive", ""]


def test_scoring_a_scored_file_keeps_both_predictions_apart(model, source, tmp_path):
    predict_file(model, source, tmp_path / "once.csv")
    predict_file(model, tmp_path / "once.csv", tmp_path / "twice.csv")
    assert read(tmp_path / "twice.csv")[0][1:] == [
        *("prediction", "p_negative", "p_positive"),
        *("prediction_2", "p_negative_2", "p_positive_2"),
    ]


def test_predict_replaces_only_its_own_output(model, source, tmp_path):
    for _ in range(2):
        assert predict_file(model, source, tmp_path / "out.csv") == 6
    (tmp_path / "mine.csv").write_text("review\n我的笔记\n", encoding="utf-8")
    with pytest.raises(KerasentiError, match="not written by kerasenti predict"):
        predict_file(model, source, tmp_path / "mine.csv")
    assert "我的笔记" in (tmp_path / "mine.csv").read_text(encoding="utf-8")


def test_the_sheet_to_label_is_read_back_and_never_lost(model, source, tmp_path):
    predict_file(model, source, tmp_path / "out.csv", to_label=(sheet := tmp_path / "sheet.xlsx"), count=2)
    book = openpyxl.load_workbook(sheet)
    assert {row[1].rstrip("！") for row in list(book.active.values)[1:]} == {"昨天收到", "朋友介绍"}
    book.active["C2"], book.active["C3"] = "positive", "negative"
    book.save(sheet)
    assert load_corpus(sheet).labels == ["positive", "negative"]
    with pytest.raises(KerasentiError, match="has been changed"):
        predict_file(model, source, tmp_path / "out.csv", to_label=sheet)


@given(st.lists(st.integers(500, 1000), unique=True), st.integers(1, 5))
def test_the_most_uncertain_rows_are_chosen(thousandths, count):
    rows = [[f"text {each}", "positive", 1 - each / 1000, each / 1000] for each in thousandths]
    sample = MostUncertain(count)
    assert list(sample.watch(iter(rows), 0, 2)) == rows
    assert [row - 1 for row, _, _ in sample.sheet()] == np.argsort(thousandths)[:count].tolist()


@pytest.mark.parametrize(("name", "settings"), [("slcabg", samples.SMALL), ("fast", {"held_out": 0.2})])
def test_prediction_imports_no_training_library(name, settings, tmp_path, monkeypatch):
    for member in find("fast").preset["members"]:
        monkeypatch.setitem(member, "min_rows", 0)
    SentimentClassifier(name, **settings).fit(*samples.reviews()).save(tmp_path / "model")
    heavy = {"keras", "tensorflow", "transformers", "gensim", "matplotlib", "sklearn", "pandas", "numba"}
    report = f"atexit.register(lambda: print({heavy} & set(sys.modules)))"
    code = f"import atexit, sys, kerasenti.cli; {report}; kerasenti.cli.main()"
    for command in ("predict", "explain"):
        arguments = [
            sys.executable,
            "-c",
            code,
            command,
            tmp_path / "model",
            "--text",
            "屏幕糟糕",
        ]
        printed = subprocess.run(arguments, capture_output=True, check=True).stdout.decode()
        assert "negative" in printed
        assert printed.splitlines()[-1] == "set()"


def test_with_no_checkpoint_the_shipped_model_answers(source, command):
    header, first = command("predict", source)[1].splitlines()[:2]
    assert header == "review,prediction,p_negative,p_neutral,p_positive"
    _, label, _, neutral, positive = first.split(",")
    assert label == "positive"
    assert sentiment("屏幕很好") == pytest.approx(float(positive) + float(neutral) / 2, abs=1e-5)
    assert command("predict", "general", "--text", "屏幕很好")[1].splitlines()[1] == first
    assert isinstance(sentiment("好"), float)
    bad, empty = sentiment(["电池糟糕", ""])
    assert bad < empty == 0.5

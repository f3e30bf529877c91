"""A study's predictions, its confident errors and its best model."""

import shutil

import numpy as np
import pandas as pd
import pytest
import samples

from kerasenti import KerasentiError, SentimentClassifier, Study
from kerasenti.datasets import Corpus
from kerasenti.study.results import Results

TEXTS, LABELS = samples.reviews()
MISLABELLED = (5, 100)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Of a file with an empty row, a repeat and two wrong labels."""
    folder = tmp_path_factory.mktemp("predictions")
    labels = list(LABELS)
    labels[MISLABELLED[0]], labels[MISLABELLED[1]] = "positive", "negative"
    path = samples.write_csv(folder / "reviews.csv", ["", TEXTS[0], *TEXTS], [labels[0]] * 2 + labels)
    return Study(path, settings={"model": "svm"}, sweep={"C": [1e-6, 1]}, seeds=2).run(folder / "out", jobs=1)


def test_each_prediction_joins_back_to_its_row_of_the_file(results):
    file, frame = pd.read_csv(results.folder.parent / "reviews.csv"), results.predictions()
    assert " ".join(frame) == "configuration fold seed row text true prediction p_negative p_positive"
    assert len(frame) == 2 * 2 * len(TEXTS)
    assert frame["text"].tolist() == file["review"][frame["row"] - 1].tolist()
    assert frame["true"].tolist() == file["label"][frame["row"] - 1].tolist()
    right = (frame["true"] == frame["prediction"]).groupby(
        [frame[key] for key in list(frame)[:3]], sort=False
    )
    assert right.mean().tolist() == pytest.approx(results.frame["accuracy"].tolist())
    run = results.runs[0][1, 0]
    assert results.row_numbers[run.rows].tolist() == frame["row"][: len(run.rows)].tolist()


def test_wrong_labels_lead_the_confident_errors(results):
    errors = pd.read_csv(results.folder / "errors.csv")
    assert set(errors["text"][:2]) == {TEXTS[row] for row in MISLABELLED}
    assert set(errors["row"][:2]) == {row + 3 for row in MISLABELLED}
    assert errors["confidence"].is_monotonic_decreasing
    assert errors["row"].tolist() == results.errors()["row"].tolist()
    quoting = [path.name for path in results.folder.rglob("*.*") if TEXTS[5].encode() in path.read_bytes()]
    assert quoting == ["errors.csv"]


def test_stored_results_find_their_texts_again_or_say_why_not(results, tmp_path):
    moved = shutil.copytree(results.folder.parent, tmp_path / "moved")
    assert Results(moved / "out").predictions().equals(results.predictions())
    (moved / "reviews.csv").rename(moved / "renamed.csv")
    with pytest.raises(KerasentiError, match="no longer at"):
        Results(moved / "out").predictions()
    assert Results(moved / "out").predictions(moved / "renamed.csv").equals(results.predictions())
    samples.write_csv(moved / "reviews.csv", TEXTS[::-1], LABELS[::-1])
    with pytest.raises(KerasentiError, match="not those that the study ran on"):
        Results(moved / "out").predictions()


def test_a_sample_of_a_corpus_in_memory_keeps_its_row_numbers(tmp_path, in_process, undrawn):
    corpus = Corpus("sample", TEXTS, LABELS)
    frame = Study(corpus, settings={"model": "nb"}, sample=40).run(tmp_path, jobs=1).predictions()
    assert frame["text"].tolist() == [TEXTS[row - 1] for row in frame["row"]]
    with pytest.raises(KerasentiError, match="corpus="):
        Results(tmp_path).predictions()
    assert Results(tmp_path).predictions(corpus).equals(frame)


def test_the_best_settings_are_fitted_on_all_the_rows(results):
    assert (results.best["model"], results.best["C"]) == ("svm", 1)
    assert Results(results.folder).best == results.best
    rows = results.predictions().drop_duplicates("row").sort_values("row")
    expected = SentimentClassifier(**results.best).fit(rows["text"], rows["true"]).predict_proba(TEXTS)
    assert Results(results.folder).best_model().predict_proba(TEXTS) == pytest.approx(expected)


def test_the_best_model_is_saved_and_its_folder_is_checked_first(tmp_path, command, in_process, undrawn):
    samples.write_csv(tmp_path / "reviews.csv", TEXTS, LABELS)
    (tmp_path / "own.toml").write_text("corpus = 'reviews.csv'\n[sweep]\nmodel = ['nb', 'svm']")
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "thesis.docx").write_text("mine")
    arguments = "study", tmp_path / "own.toml", "--out", tmp_path / "out", "--jobs", 1, "--save-best"
    assert command(*arguments, tmp_path / "taken")[0] == 2
    assert not (tmp_path / "out").exists()
    assert command(*arguments, tmp_path / "best")[0] == 0
    assert SentimentClassifier.load(tmp_path / "best").predict(["屏幕很好"]).tolist() == ["positive"]


def test_each_run_records_where_it_ran(results):
    (environment,) = Results(results.folder).environments
    assert (environment["device"], environment["precision"]) == ("CPU", "float64")
    assert environment["versions"]["numpy"] == np.__version__

"""A study replaces only its own files, and a damaged or faulty input gives a clear error."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasenti import KerasentiError, Replication, Study, embed, fetch
from kerasenti.datasets import Corpus
from kerasenti.study.report.contents import sections_of
from kerasenti.study.results import Results
from kerasenti.study.run import data

CORPUS = Corpus("sample", *samples.reviews())
STORED = Path(__file__).parents[1] / "stored"
NB = {"model": "nb"}

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.mark.parametrize("name", ["results.csv", "errors.csv", "report.html", "roc.png", "study.json"])
def test_a_users_file_is_not_replaced_and_nothing_is_trained(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(KerasentiError, match=name):
        Study(CORPUS, settings=NB).run(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_a_study_does_not_replace_its_own_input(tmp_path, undrawn):
    path = samples.write_csv(tmp_path / "results.csv", CORPUS.texts, CORPUS.labels)
    with pytest.raises(KerasentiError, match="is an input"):
        Study(path, settings=NB).run(tmp_path)
    with pytest.raises(KerasentiError, match="would read its own files"):
        Study(tmp_path, settings=NB).run(tmp_path / "out")


def test_notes_added_to_the_errors_are_kept(tmp_path, undrawn):
    Study(CORPUS, settings=NB).run(tmp_path)
    with (tmp_path / "errors.csv").open("a") as errors:
        errors.write("checked by hand")
    with pytest.raises(KerasentiError, match="has been changed"):
        Study(CORPUS, settings=NB).run(tmp_path)


def test_an_out_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    for action in (
        Study(CORPUS, settings=NB).run,
        Replication("slcabg").run,
        lambda out: fetch("hotel", out),
    ):
        with pytest.raises(KerasentiError, match="not a folder"):
            action(tmp_path / "file" / "out")


def test_a_replication_reads_each_corpus_once_and_quotes_no_review(tmp_path, monkeypatch, undrawn):
    samples.write_csv(
        tmp_path / "reviews.csv", CORPUS.texts, [{"p": "甲", "n": "乙"}[each[0]] for each in CORPUS.labels]
    )
    (tmp_path / "paper.toml").write_text("studies = ['nb', 'svm']\ntakes_corpus = ['nb', 'svm']")
    for model in ("nb", "svm"):
        (tmp_path / f"{model}.toml").write_text(f"[settings]\nmodel = '{model}'")
    read, load = [], data.load_corpus
    monkeypatch.setattr(
        data, "load_corpus", lambda *given, **keys: read.append(given) or load(*given, **keys)
    )
    replication = Replication(
        tmp_path, corpus=tmp_path / "reviews.csv", labels="甲=positive,乙=negative", language="zh"
    )
    replicated = replication.run(tmp_path / "out")
    assert len(read) == 1
    assert (replicated.language, replicated.studies["nb"].classes) == ("zh", ["negative", "positive"])
    assert not list(tmp_path.rglob("errors.csv"))
    with pytest.raises(KerasentiError, match="not written by kerasenti study"):
        Study(CORPUS, settings=NB).run(tmp_path / "out")


def test_vectors_that_were_trained_on_the_test_rows_are_refused(tmp_path):
    path = samples.write_csv(tmp_path / "reviews.csv", CORPUS.texts, CORPUS.labels)
    embed([path], tmp_path / "own.vec", dim=8)
    study = Study(path, settings={"model": "svm", "features": "vectors", "embedding": tmp_path / "own.vec"})
    with pytest.raises(KerasentiError, match="trained on 120 of this study's test rows"):
        study.run(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_near_repeat_of_a_training_row_counts_as_seen(tmp_path, undrawn):
    tested = [f" {CORPUS.texts[0]}！", "屏幕很好啊"]
    corpus = Corpus(
        "split", CORPUS.texts + tested, CORPUS.labels + ["negative"] * 2, split=["train"] * 120 + ["test"] * 2
    )
    (run,) = Study(corpus, settings=NB, protocol="official").run(tmp_path).runs[0].values()
    np.testing.assert_array_equal(run.seen, [True, False])


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.fixture(scope="module", params=sorted(STORED.glob("*/study")), ids=lambda path: path.parent.name)
def stored_study(request, tmp_path_factory):
    folder = shutil.copytree(request.param, tmp_path_factory.mktemp("damaged") / "study")
    return folder, (folder / "study.json").read_text(encoding="utf-8")


@settings(max_examples=150)
@given(st.data(), st.sampled_from([None, -1, 7, 10**30, 0.5, "x", "../x", [], [[]], {}, {"x": {}}, ...]))
def test_any_damage_to_a_description_is_a_clear_error_or_harmless(stored_study, draw, wrong):
    folder, text = stored_study
    parent = whole = json.loads(text)
    *path, last = draw.draw(st.sampled_from(list(places(whole))[1:]))
    for key in path:
        parent = parent[key]
    if wrong is ...:
        del parent[last]
    else:
        parent[last] = wrong
    (folder / "study.json").write_text(json.dumps(whole), encoding="utf-8")
    try:
        results = Results(folder)
    except KerasentiError as error:
        assert "is damaged" in str(error) or "newer" in str(error)
    else:
        assert sections_of(results) is not None
        assert results.table()[0][0] == "model"


@pytest.mark.parametrize("name", ["study.json", "paper.json"])
@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 1}', "[" * 100_000, '{"format": ' + "9" * 9000 + "}"], ids=len
)
def test_report_refuses_a_damaged_description(name, text, tmp_path, command):
    (tmp_path / name).write_text(text)
    status, _, errors = command("report", tmp_path)
    assert status == 2
    assert "is damaged" in errors

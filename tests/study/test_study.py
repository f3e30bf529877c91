import json
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError, Study
from kerasenti.datasets import Corpus
from kerasenti.study.report import factors
from kerasenti.study.run import local
from kerasenti.study.spec.design import Design

CORPUS = Corpus("sample", *samples.reviews())

STUDY = """
corpus = "数据/reviews.csv"
folds = 2
word_clouds = true

[settings]
model = "slcabg"
embedding = "random"
embedding_dim = 8
filters = 4
units = 4
epochs = 2
vocab_size = 10

[sweep]
vocab_size = [10, 5000]
model = ["slcabg", "svm"]
"""


def to_do(study, out):
    return sum(run[-1] == "to do" for run in study.runs(out))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study file, and the results of running it."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "数据").mkdir()
    texts, labels = samples.reviews()
    samples.write_csv(
        folder / "数据" / "reviews.csv", texts, [label.replace("negative", "<b>差$_$") for label in labels]
    )
    (folder / "own.toml").write_text(STUDY, encoding="gb18030")
    return folder / "own.toml", Study.load(folder / "own.toml").run(folder / "结果")


def test_a_study_writes_results_figures_tables_and_a_page(finished):
    _, results = finished
    frame = pd.read_csv(results.folder / "results.csv")
    assert frame[["model", "vocab_size", "fold"]].fillna(0).to_numpy().tolist() == [
        [model, size, fold]
        for model, size in [("slcabg", 10), ("slcabg", 5000), ("svm", 0)]
        for fold in (1, 2)
    ]
    assert frame[["accuracy", "precision", "recall", "f1", "seconds"]].notna().all().all()
    np.testing.assert_allclose(frame["accuracy"], results.frame["accuracy"])
    for name in ("sweep-vocab_size", "sweep-model", "epochs", "confusion", "words"):
        assert (results.folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results.folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert "| SVM |" in (results.folder / "sweep-model.md").read_text(encoding="utf-8")
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == page.count("src=") > 5
    assert "&lt;b&gt;差" in page
    assert "<b>" not in page


def test_folds_are_shared_and_stored_row_by_row(finished):
    _, results = finished
    for fold in (1, 2):
        assert len({runs[fold, 0].rows.tobytes() for runs in results.runs}) == 1
        assert [record["epoch"] for record in results.runs[0][fold, 0].history] == [1, 2]
    run = results.runs[0][1, 0]
    assert (run.probabilities.argmax(axis=1) == run.true).mean() == run.history[-1]["test_accuracy"]
    assert "屏幕很" not in (results.folder / "study.json").read_text(encoding="utf-8")


def test_a_curve_shows_the_thesaurus_size_really_used(finished):
    small, large = factors.points(finished[1], "vocab_size")[""]
    assert small.place == 10
    assert 20 < large.place < 60
    assert large.label.startswith("5,000 (")


def test_a_rerun_and_a_redraw_train_nothing_and_never_import_keras(finished):
    study, results = finished
    before = (results.folder / "results.csv").read_bytes()
    for name in ("results.csv", "epochs.png"):
        (results.folder / name).unlink()
    code = (
        "import sys, kerasenti.study.study as api; api.Study.load(sys.argv[1]).run(sys.argv[2]); "
        "api.redraw(sys.argv[2]); assert not {'keras', 'tensorflow'} & set(sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, study, results.folder], capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    assert "All 6 runs are already stored" in run.stderr
    assert "Warning" not in run.stderr  # Such as a missing glyph.
    assert (results.folder / "results.csv").read_bytes() == before
    assert (results.folder / "epochs.png").exists()


def test_a_dry_run_lists_the_runs_and_writes_nothing(finished, command, tmp_path):
    status, printed, _ = command("study", finished[0], "--dry-run", "--out", tmp_path / "new")
    assert (status, printed.splitlines()[-1]) == (0, "6 runs, of which 6 to do.")
    assert not (tmp_path / "new").exists()


def test_only_what_changed_is_run_again(tmp_path, in_process):
    lexicon = tmp_path / "own.txt"
    lexicon.write_text("满意,5", encoding="utf-8")
    base = {
        "corpus": CORPUS,
        "settings": {"model": "lexicon", "lexicon": lexicon},
        "sweep": {"punctuation": [True]},
    }
    results = Study(**base).run(tmp_path, jobs=1)
    assert to_do(Study(**base), tmp_path) == 0
    assert to_do(Study(**base | {"sweep": {"punctuation": [True, False]}}), tmp_path) == 3
    assert to_do(Study(**base, seed=1), tmp_path) == 3
    assert (
        to_do(
            Study(**base | {"corpus": Corpus("sample", ["很差", *CORPUS.texts[1:]], CORPUS.labels)}), tmp_path
        )
        == 3
    )
    (tmp_path / "runs" / f"{results.configurations[0]['runs'][0]}.npz").write_bytes(b"PK\x03\x04 cut short")
    assert to_do(Study(**base), tmp_path) == 1
    lexicon.write_text("满意,6", encoding="utf-8")
    assert to_do(Study(**base), tmp_path) == 3
    Study(**base | {"sweep": {}}).run(tmp_path, jobs=1)
    assert not list(tmp_path.glob("sweep-*"))


@pytest.mark.parametrize("keep_repeats", [False, True])
def test_randomly_labelled_repeated_rows_score_at_chance(tmp_path, keep_repeats, in_process, undrawn):
    rng = random.Random(0)
    rows = [
        ("".join(chr(rng.randint(0x4E00, 0x4EFF)) for _ in range(8)), rng.choice("01")) for _ in range(300)
    ]
    repeated = [(text + tail, label) for text, label in rows for tail in ("", "", " ", "！", "。")]
    path = samples.write_csv(tmp_path / "random.csv", *zip(*repeated, strict=True))
    settings = samples.SMALL | {"embedding": "random", "lexicon": "induced", "filters": 8, "batch_size": 64}
    study = Study(
        path, settings=settings, sweep={"model": ["svm", "slcabg"]}, folds=2, keep_repeats=keep_repeats
    )
    accuracy = study.run(tmp_path / "out").frame.groupby("model")["accuracy"].mean()
    assert accuracy.between(0.41, 0.59).all()


@pytest.mark.parametrize(
    ("protocol", "sizes"), [("holdout", [(96, 24)]), ("kfold", [(80, 40)] * 3), ("5x2", [(60, 60)] * 10)]
)
def test_protocols(protocol, sizes, tmp_path):
    assert [run[2:4] for run in Study(CORPUS, protocol=protocol).runs(tmp_path)] == sizes


def test_the_official_protocol_scores_with_and_without_rows_seen_in_training(tmp_path, in_process, undrawn):
    texts, labels = [*CORPUS.texts, CORPUS.texts[0], "屏幕很好啊"], [*CORPUS.labels, "negative", "negative"]
    corpus = Corpus("split", texts, labels, split=["train"] * 120 + ["test"] * 2)
    results = Study(corpus, settings={"model": "svm"}, protocol="official").run(tmp_path)
    assert results.frame[["accuracy", "accuracy_unseen"]].to_numpy().tolist() == [[0.5, 0]]
    with pytest.raises(KerasentiError, match="does not come split"):
        Study(CORPUS, protocol="official").runs(tmp_path)


@given(st.sets(st.integers(1, 5), min_size=1), st.sets(st.integers(1, 5), min_size=1))
def test_a_sweep_runs_its_values_and_no_others_and_a_grid_every_combination(epochs, ks):
    def pairs(design):
        return sorted((each.settings["epochs"], each.settings["k"]) for each in design.configurations)

    base, factors = {"epochs": 3, "k": 3}, {"epochs": sorted(epochs), "k": sorted(ks)}
    assert pairs(Design(base, factors, {})) == sorted({(e, 3) for e in epochs} | {(3, k) for k in ks})
    assert pairs(Design(base, {}, factors)) == sorted((e, k) for e in epochs for k in ks)


def test_a_setting_goes_only_to_the_models_that_take_it():
    design = Design({"epochs": 2}, {"dropout": [0.1, 0.2]}, {"model": ["svm", "cnn"]})
    assert design.labels == ["svm", "cnn, dropout=0.1", "cnn, dropout=0.2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sweep]\ndropuot = [0.1]", "Did you mean 'dropout'"),
        ("[sweep]\ndropout = [0.1, 7]", "received 7"),
        ("[sweep]\ndropout = 0.1", "must be a list"),
        ("[settings]\nmodel = 'svm'\n[sweep]\ndropout = [0.1]", "svm has no setting"),
        ("[settings]\nmodel = 'svm'\n[sweep]\nmodel = ['cnn']\ndropout = [0.1]", "svm has no setting"),
        ("[settings]\nC = 2\n[sweep]\nmodel = ['cnn', 'nb']", "no setting 'C'"),
        ("[settings]\nlexicon = 'absent.txt'", "file that exists"),
        ("protocl = 'kfold'", "Did you mean 'protocol'"),
        ("protocol = kfold", "not valid TOML"),
        ("folds = 1", "from 2 to 100"),
        ("folds = " + "9" * 5000, "own.toml"),
        ("about = " + "[" * 5000 + "]" * 5000, "own.toml"),
        ("about = 3", "about must be text"),
        ("claims = 3", "[[claims]]"),
        ("sweep = 3", "must be a table"),
        ("language = 'cn'", "Choose from: en, zh"),
        ("metric = 'macro-f1'", "Did you mean 'macro_f1'"),
        ("seeds = 2\n[sweep]\nseed = [1, 2]", "cannot also be a factor"),
        ("[settings]\nmodel = 'svm'\n[sweep]\nvocab_size = [10, 20]", "vocab_size has no effect unless"),
        ("[settings]\nmodel = 'absent.py:build'", "no file"),
        ("[variants]\nsame = { dropout = 0.4 }", "same as [settings]"),
        ("[variants]\nlexicon = 'none'", "must be a table of settings"),
        ("[variants]\nwide = { window = 5 }", "window has no effect unless"),
        ("[variants]\ntypo = { atention = false }", "Did you mean 'attention'"),
        ("epochs = 1", "move epochs under"),
        ("[settings]\nfolds = 3", "move folds to the top"),
        ("corpus = 'absent.csv'", "no file or folder"),
        (
            "[grid]\n"
            + "\n".join(f"{name} = {list(range(1, 100))}" for name in ("k", "units", "filters", "epochs")),
            "limit is 1,000",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_study_fails_before_any_training(text, message, tmp_path, command):
    (tmp_path / "own.toml").write_text(text)
    status, printed, errors = command("study", tmp_path / "own.toml", "--out", tmp_path / "out")
    assert (status, printed, len(errors.splitlines())) == (2, "", 1)
    assert message in errors
    assert not (tmp_path / "out").exists()


def test_a_newer_study_is_refused_and_left_alone(tmp_path, command):
    (tmp_path / "study.json").write_text(json.dumps({"format": 99}))
    assert "newer kerasenti" in command("report", tmp_path)[2]
    with pytest.raises(KerasentiError, match="newer"):
        Study(CORPUS, settings={"model": "svm"}).run(tmp_path)


def test_runs_that_fail_for_one_cause_get_one_line(tmp_path, command, monkeypatch):
    def all_fail(waiting, rows, jobs):
        while waiting:
            yield waiting.popleft(), KerasentiError("No memory.")

    monkeypatch.setattr(local, "run_locally", all_fail)
    Study(CORPUS, folds=3, sweep={"model": ["nb", "svm"]}).run(tmp_path)
    status, _, errors = command("report", tmp_path)
    assert (status, errors.count("No memory.")) == (1, 1)
    assert "Failed: 6 runs, such as nb, fold 1: No memory." in errors


def test_a_run_records_what_auto_became(tmp_path, in_process, undrawn):
    settings = {"model": "cnn", "embedding": "random", "embedding_dim": 4, "filters": 2, "epochs": 1}
    frame = Study(CORPUS, settings=settings, protocol="holdout").run(tmp_path).frame
    assert frame[["tokens", "tokens_used", "adversarial_used"]].to_numpy().tolist() == [["auto", "words", 0]]
    assert "embedding_used" not in frame

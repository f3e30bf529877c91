import random
import shutil

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from stored_studies import stored

from kerasenti import KerasentiError, Replication, Study
from kerasenti.datasets import Corpus
from kerasenti.study.report.score_tables import epoch_table
from kerasenti.study.report.verdict_tables import comparison_table
from kerasenti.study.run import store
from kerasenti.study.spec.claims import Claim
from kerasenti.study.spec.paper import PAPERS
from kerasenti.study.spec.toml_file import SCALES
from kerasenti.study.stats import verdicts
from kerasenti.study.stats.comparisons import Side, difference
from kerasenti.study.stats.scores import StudyScores
from kerasenti.study.stats.significance import Difference

SCORES = {"a": [0.90, 0.91, 0.92], "b": [0.91, 0.90, 0.91], "c": [0.80, 0.812, 0.818]}


@pytest.mark.parametrize(
    ("claim", "outcome"),
    [
        ({"better": "a", "worse": "c"}, "holds"),
        ({"better": "a", "worse": "c", "margin": 15}, "overstated"),
        ({"better": "c"}, "reversed"),
        ({"better": "a"}, "not distinguishable"),
        ({"ranking": ["c", "b", "a"]}, "not distinguishable"),
        ({"ranking": ["b", "a", "c"]}, "reversed"),
        ({"better": "a", "quoted": 80}, "holds"),
        ({"better": "a", "quoted": 90}, "not distinguishable"),
        ({"untestable": "No data."}, "cannot be tested"),
        ({"factor": "epoch", "better": 8}, "cannot be tested"),
    ],
)
def test_verdicts(claim, outcome, tmp_path):
    assert verdicts.judge(stored(tmp_path, SCORES), Claim("A claim", **claim)).outcome == outcome


@pytest.mark.parametrize(
    ("intervals", "lead", "outcome"),
    [
        ([(0.1, 0.6)], 0, "holds"),
        ([(-0.6, -0.1)], 0, "reversed"),
        ([(-0.9, 0.9)], 0, "no difference"),
        ([(-0.9, 1.1)], 0, "not distinguishable"),
        ([(-0.8, 1.1)], 3, "overstated"),
        ([(1, 2.9)], 3, "overstated"),
        ([(1, 4)], 3, "not distinguishable"),
        ([(-2, -1)], 3, "reversed"),
        ([(-0.5, 0.5), (2, 3), (-0.2, 1.5)], 0, "no difference"),
        ([(-0.5, 0.5), (-1.5, 1.5)], 0, "not distinguishable"),
        ([(-0.5, 0.5), (-3, -1)], 0, "reversed"),
    ],
)
def test_what_intervals_say(intervals, lead, outcome):
    differences = [Difference((low + high) / 200, low / 100, high / 100, 1, "") for low, high in intervals]
    assert verdicts.outcome_of_all(differences, lead / 100) == outcome


def test_a_flat_curve_gets_no_difference_and_a_plain_sentence(tmp_path):
    curve = {15000: [0.900, 0.911, 0.920], 35000: [0.901, 0.911, 0.921], 50000: [0.903, 0.912, 0.921]}
    verdict = verdicts.judge(stored(tmp_path, curve, "vocab_size"), Claim("A", "vocab_size", 35000))
    assert verdict.outcome == "no difference"
    assert verdict.curve == "All 3 values from 15,000 to 50,000 score within 0.2 points of each other."


def test_a_claims_values_are_spelt_as_the_curve_spells_them():
    assert Claim("A", "dropout", 0, [0.5]).by_name(["0.0", "0.5"]).better == ["0.0"]
    assert Claim("A", better="SVM", worse="nets.py:build").by_name(["svm", "build"]).named == ["svm", "build"]


def test_more_comparisons_widen_each_interval(tmp_path):
    results = stored(tmp_path, SCORES)
    alone, among = (verdicts.judge(results, Claim("A", better="a", worse=w)) for w in ("b", ["b", "c"]))
    assert alone.decisive.difference == difference(results, Side(0), Side(1))
    assert among.decisive.difference.low < alone.decisive.difference.low


def test_a_comparison_names_each_point_by_the_curve_that_it_is_on(tmp_path):
    results = stored(tmp_path, {0.2: SCORES["c"], 0.4: SCORES["a"]}, "dropout")
    _header, compared = comparison_table(results)[0]
    assert compared[:2] == ["dropout=0.4", "dropout=0.2"]


def test_the_epoch_table_has_the_mean_of_the_epochs_that_every_fold_reached(tmp_path):
    results = stored(tmp_path, SCORES)
    for number, curves in enumerate(([[0.5, 0.8], [0.7, 0.9, 1.0], [0.6, 0.7]], [[0.9]] * 3)):
        for run, curve in zip(results.runs[number].values(), curves, strict=True):
            run.history.extend({"test_accuracy": accuracy} for accuracy in curve)
    assert epoch_table(results, [("a", 0), ("b", 1)]) == [
        ["Epoch", "a", "b"],
        ["1", "60.00", "90.00"],
        ["2", "80.00", ""],
    ]


def test_a_thesaurus_larger_than_the_vocabulary_cannot_be_best(tmp_path):
    results = stored(tmp_path, {10: SCORES["c"], 35000: SCORES["a"]}, "vocab_size", {"vocab_size": 900})
    assert "only 900 words" in verdicts.judge(results, Claim("A", "vocab_size", 35000)).reason


def test_a_claim_waits_for_all_its_folds(tmp_path):
    stored(tmp_path, SCORES)
    (tmp_path / "runs" / "00020001.npz").unlink()
    assert verdicts.judge(StudyScores(tmp_path), Claim("A", better="a", worse="c")).outcome == "unfinished"


@given(st.lists(st.floats(0.49, 0.51, width=64), min_size=1, max_size=9))
def test_rounding_for_storage_changes_no_prediction(shares):
    probabilities = np.float32([[1 - share, share] for share in shares])
    run = store.Run(np.arange(len(shares)), np.ones(len(shares)), probabilities, np.empty(0), [], {}, 0)
    assert run.rounded().right.tolist() == run.right.tolist()


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"text": "A", "better": "svn"}, "Did you mean 'svm'"),
        ({"text": "A", "factor": "dropout", "better": 0.4}, "Unknown factor"),
        ({"text": "A", "beter": "svm"}, "Did you mean 'better'"),
        ({"text": "A", "better": "svm", "margin": "3"}, "key margin is wrong"),
        ({"text": "A", "better": "svm", "worse": "svm"}, "names a value twice"),
        ({"text": "A"}, "needs a text, and better"),
    ],
)
def test_a_faulty_claim_fails_before_any_training(claim, message):
    with pytest.raises(KerasentiError, match=message):
        Study(sweep={"model": ["nb", "svm"]}, claims=[claim])


def test_the_leaky_protocol_inflates_random_labels_and_says_so(tmp_path, in_process):
    texts, _ = samples.reviews({"positive": 150})
    texts = [f"{text} {number * 7919:x}" for number, text in enumerate(texts)]
    labels = random.Random(0).choices(["negative", "positive"], k=len(texts))
    results = Study(Corpus("c", texts * 4, labels * 4), settings={"model": "svm"}, leaky=True).run(tmp_path)
    assert results.estimate(0).mean > 0.85
    assert "LEAKY" in (tmp_path / "summary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize("scale", SCALES)
def test_every_recipe_loads_and_names_its_stand_ins(paper, scale):
    for study in Replication(paper, scale).studies.values():
        assert study.corpus_note or study.corpus == "coae2014"


@pytest.fixture
def recipe(tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    samples.write_csv(folder / "reviews.csv", *samples.reviews())
    files = {
        "paper": 'title = "T"\nstudies = ["models"]\ntakes_corpus = ["models"]\n'
        'together = { Both = ["models"] }',
        "base": 'corpus = "reviews.csv"\ncorpus_note = "a stand-in"\nfolds = 4\n[scales.quick]\nfolds = 2',
        "models": 'extends = "base.toml"\n[sweep]\nmodel = ["nb", "svm"]\n[published.values]\n'
        'svm = { accuracy = 72.26 }\nrival = { accuracy = 70 }\n[[claims]]\ntext = "<b>SVM"\nbetter = "svm"',
    }
    for name, text in files.items():
        (folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return folder


def test_a_copied_recipe_is_estimated_run_and_redrawn(recipe, tmp_path, command, in_process):
    out = tmp_path / "out"
    status, printed, _ = command("replicate", recipe, "--out", out, "--dry-run")
    assert (status, printed.splitlines()[1].split()[:3], out.exists()) == (0, ["models", "4", "4"], False)
    status, printed, _ = command("replicate", recipe, "--out", out)
    assert status == 0
    assert "not distinguishable" in printed
    page = (out / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("&lt;b&gt;SVM", "72.26", "rival", "reviews (a stand-in), 120 rows"))
    shutil.rmtree(recipe)
    for drawn in [*out.rglob("*.png"), out / "report.html"]:
        drawn.unlink()
    assert command("report", out)[:2] == (0, printed)
    assert (out / "report.html").read_text(encoding="utf-8") == page


def test_the_users_corpus_is_not_called_a_stand_in(recipe):
    study = Replication(recipe, "standard", "hotel").studies["models"]
    assert (study.corpus, study.corpus_note, study.folds) == ("hotel", "", 4)


def test_a_file_that_extends_itself_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text('extends = "a.toml"')
    with pytest.raises(KerasentiError, match="extends itself"):
        Study.load(tmp_path / "a.toml")


def test_sentiment_bert_is_trained_without_the_studys_rows(tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.write_csv(tmp_path / "reviews.csv", *samples.reviews())
    (tmp_path / "models.toml").write_text(
        f'corpus = "reviews.csv"\nsample = 80\n[settings]\nmodel = "bert-bigru"\nbert = {tiny_bert!r}'
    )
    (tmp_path / "paper.toml").write_text(
        'studies = ["models"]\n[pretraining.standard]\nstudy = "models"\ncorpora = ["reviews.csv"]\n'
        'settings = { lexicon = "none", tuned_layers = 1 }'
    )
    replication = Replication(tmp_path, "standard")
    bert = replication.sentiment_berts()["models"]
    bert.train()
    runner = replication.runners("out")["models"]
    assert runner.configurations[0].settings["bert"] == bert.folder.as_posix()
    assert len(np.load(bert.folder / "seen-texts.npy")) == 120 - 80
    runner.check()  # It refuses a BERT that has seen any test row.

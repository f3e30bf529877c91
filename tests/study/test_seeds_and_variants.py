"""Seeds, ablations, metrics, and the naming of a study's points."""

import numpy as np
import pandas as pd
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, roc_auc_score

from kerasenti import KerasentiError, Study
from kerasenti.datasets import Corpus
from kerasenti.study.spec.design import Design
from kerasenti.study.stats.naming import number_of


def noisy(counts=None, every=7):
    """Reviews of which some have the wrong label, so that scores differ."""
    texts, labels = samples.reviews(counts)
    other = {"positive": "negative", "negative": "positive"}
    return Corpus(
        "noisy", texts, [label if row % every else other[label] for row, label in enumerate(labels)]
    )


CORPUS = noisy()

STUDY = """
corpus = "reviews.csv"
folds = 3
seeds = 2
metric = "macro_f1"
[settings]
model = "rf"
trees = 3
min_count = 1
[sweep]
ngrams = [1, 3]
min_count = [1, 4]
[variants]
"one tree" = { trees = 1 }
"words, not characters" = { features = "word-counts" }
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ablation")
    samples.write_csv(folder / "reviews.csv", CORPUS.texts, CORPUS.labels)
    (folder / "study.toml").write_text(STUDY)
    return Study.load(folder / "study.toml").run(folder / "out", jobs=1)


def test_each_variant_has_a_row_for_each_fold_and_seed(results):
    frame = pd.read_csv(results.folder / "results.csv").dropna(subset="variant")
    assert frame[["variant", "fold", "seed"]].to_numpy().tolist() == [
        [name, fold, seed]
        for name in ("full", "one tree", "words, not characters")
        for fold in (1, 2, 3)
        for seed in (0, 1)
    ]
    assert "one tree" in (results.folder / "variants.md").read_text(encoding="utf-8")


def test_seeds_are_averaged_within_a_fold_and_are_not_further_folds(results):
    frame = results.frame.pivot_table(index=["variant", "fold"], columns="seed", values="macro_f1")
    full, one = frame.loc["full"], frame.loc["one tree"]
    assert not np.allclose(one[0], one[1])
    assert results.fold_scores(1) == pytest.approx(one.mean(axis=1).tolist())
    assert results.seed_spread(1) == pytest.approx(one.mean().std())
    assert results.compare("one tree", "full").mean == pytest.approx((one - full).to_numpy().mean())


def test_seeds_that_change_nothing_leave_the_test_as_it_was(tmp_path, in_process, undrawn):
    def difference(seeds):
        study = Study(CORPUS, settings={"model": "nb"}, sweep={"alpha": [0.01, 30]}, seeds=seeds)
        if seeds > 1:
            assert [run[-1] for run in study.runs(tmp_path)].count("stored") == 6
        return study.run(tmp_path, jobs=1).compare("alpha=0.01", "alpha=30")

    once, thrice = difference(1), difference(3)
    assert (thrice.low, thrice.high, thrice.p) == pytest.approx((once.low, once.high, once.p))


def test_a_point_is_named_by_any_of_its_factors(results):
    same = ["full", "ngrams=3", "min_count=1", "variant=full", "min_count = 1.0, ngrams=3, full"]
    assert {number_of(results, name) for name in same} == {0}
    assert number_of(results, "trees=1") == 1
    assert number_of(results, "rf, words, not characters") == 2
    assert results.compare("ngrams=1", "ngrams=3").mean == -results.compare("full", "ngrams=1").mean
    with pytest.raises(KerasentiError, match="fits 5 configurations"):
        results.compare("rf", "full")
    with pytest.raises(KerasentiError, match="Did you mean 'ngrams=3'"):
        results.compare("ngrams=33", "full")


def test_scores_agree_with_scikit_learn(results):
    rows = results.predictions().query("configuration == 'full' and fold == 2 and seed == 1")
    row = results.frame.query("variant == 'full' and fold == 2 and seed == 1").iloc[0]
    assert row["macro_f1"] == pytest.approx(f1_score(rows["true"], rows["prediction"], average="macro"))
    assert row["f1"] == pytest.approx(f1_score(rows["true"], rows["prediction"], pos_label="positive"))
    assert row["auc"] == pytest.approx(roc_auc_score(rows["true"], rows["p_positive"]))


def test_the_metric_chooses_the_best_point_without_training_again(tmp_path, in_process, undrawn):
    corpus = noisy({"negative": 12, "positive": 150}, every=6)
    for metric in ("accuracy", "macro_f1", "auc"):
        study = Study(corpus, settings={"model": "nb"}, sweep={"alpha": [0.001, 0.3, 100]}, metric=metric)
        assert {run[-1] for run in study.runs(tmp_path)} == {"to do" if metric == "accuracy" else "stored"}
        results = study.run(tmp_path, jobs=1)
        assert results.best["alpha"] == results.frame.groupby("alpha")[metric].mean().idxmax()


@pytest.mark.parametrize(
    ("names", "meanings", "positive"),
    [
        (("差评", "好评"), None, "好评"),
        (("乙", "丁"), None, None),
        (("乙", "丁"), "丁=positive,乙=negative", "positive"),
    ],
)
def test_f1_is_never_chosen_by_sort_order(names, meanings, positive, tmp_path, in_process, undrawn):
    base = noisy({"negative": 30, "positive": 90})
    corpus = Corpus("own", base.texts, [names[label == "positive"] for label in base.labels])
    results = Study(corpus, settings={"model": "nb"}, labels=meanings, protocol="holdout").run(
        tmp_path, jobs=1
    )
    rows = results.predictions()
    average = {"pos_label": positive} if positive else {"average": "macro"}
    assert results.frame["f1"][0] == pytest.approx(f1_score(rows["true"], rows["prediction"], **average))
    assert results.frame["accuracy"][0] > 0.6
    if not positive:
        with pytest.raises(KerasentiError, match="--labels"):
            Study(corpus, settings={"model": "nb"}, metric="f1").runs(tmp_path)


def test_a_setting_goes_only_where_it_has_an_effect():
    design = Design({"k": 4}, {}, {"pooling": ["kmax", "window"], "window": [2, 5]})
    assert design.labels == ["pooling=kmax", "pooling=window, window=2", "pooling=window, window=5"]
    assert [each.settings.get("k") for each in design.configurations] == [4, None, None]
    assert list(design.curves["window"]) == ["pooling=window"]


def test_each_point_of_a_grid_has_the_variants_that_change_it():
    design = Design({}, {}, {"model": ["svm", "slcabg"]}, {"no attention": {"attention": False}})
    assert design.labels == ["svm, full", "slcabg, full", "slcabg, no attention"]


@given(st.lists(st.integers(1, 4), min_size=1, max_size=6))
def test_objects_with_one_name_get_labels_of_their_own(widths):
    def builder(width):
        def build(embedding, num_classes):
            return width

        return build

    builders = {width: builder(width) for width in widths}
    labels = Design({}, {"model": [builders[width] for width in widths]}, {}).labels
    assert len(labels) == len(set(labels)) == len(builders)

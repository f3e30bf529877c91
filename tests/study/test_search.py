"""`[search]`: Optuna chooses inside each fold."""

import random

import pytest
import samples

from kerasenti import KerasentiError, Study
from kerasenti.datasets import Corpus
from kerasenti.study.results import Results
from kerasenti.study.run.description import Trial
from kerasenti.study.run.optimiser import optuna_study
from kerasenti.study.spec.space import Space

CORPUS = Corpus("sample", *samples.reviews())
SEARCH = {"alpha": {"low": 1e-3, "high": 10, "log": True}, "ngrams": {"low": 1, "high": 3}}


def random_labels(rows=600):
    rng = random.Random(0)
    texts = ["".join(chr(rng.randint(0x4E00, 0x4E40)) for _ in range(10)) for _ in range(rows)]
    return Corpus("random", texts, [rng.choice(["negative", "positive"]) for _ in texts])


def tried(results):
    return [[(trial.settings, trial.score) for trial in trials] for trials in results.search.folds]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    settings = {"model": "nb", "features": "char-counts", "min_count": 1}
    study = Study(random_labels(), settings=settings, search=SEARCH, trials=12, folds=4)
    return study.run(tmp_path_factory.mktemp("search"), jobs=1)


def test_on_random_labels_a_search_scores_at_chance(results):
    assert 0.44 < results.estimate(0).mean < 0.56
    # The winners' own validation scores are optimistic, which is why they are not the result.
    assert sum(trial.score for trial in results.winners) / 4 > results.estimate(0).mean


def test_each_fold_has_one_row_with_its_winner(results):
    assert results.frame["fold"].tolist() == [1, 2, 3, 4]
    assert results.frame["alpha"].tolist() == [trial.settings["alpha"] for trial in results.winners]
    best = max(results.winners, key=lambda trial: trial.score)
    assert best.settings.items() <= results.best.items()
    assert Results(results.folder).best == results.best
    assert results.best_model().settings_["alpha"] == best.settings["alpha"]


def test_progress_and_importance_are_drawn(results):
    assert sum(results.search.importance.values()) == pytest.approx(1, abs=1e-3)
    assert (results.folder / "search.png").exists()
    assert (results.folder / "importance.png").exists()


def test_a_trial_never_touches_its_folds_test_rows(tmp_path):
    runner = Study(CORPUS, settings={"model": "nb"}, search=SEARCH).runner(tmp_path)
    for search, (train, _) in zip(runner.searches, runner.data.folds, strict=True):
        task = search.next_trial()
        assert sorted([*task.train, *task.test]) == train.tolist()


def test_more_trials_go_on_from_the_stored_ones(tmp_path, capfd, in_process, undrawn):
    def run(trials, out):
        study = Study(
            CORPUS, settings={"model": "nb"}, search=SEARCH, trials=trials, protocol="holdout", seeds=2
        )
        return study.run(tmp_path / out, jobs=1)

    run(3, "resumed")
    capfd.readouterr()
    resumed = run(8, "resumed")
    assert "after up to 5 trials" in capfd.readouterr().err
    run(8, "resumed")
    assert "All 2 runs are already stored" in capfd.readouterr().err
    assert tried(resumed) == tried(run(8, "whole"))


def test_a_small_space_is_tried_once_and_settings_go_where_they_apply(tmp_path, in_process, undrawn):
    search = {"model": ["nb", "svm"], "C": [0.1, 1]}
    results = Study(CORPUS, search=search, trials=10, protocol="holdout").run(tmp_path, jobs=1)
    assert sorted(str(settings) for settings, _ in tried(results)[0]) == [
        "{'model': 'nb'}",
        "{'model': 'svm', 'C': 0.1}",
        "{'model': 'svm', 'C': 1}",
    ]


def test_a_range_has_the_type_of_its_setting():
    ranges = Space({"model": "svm"}, {"C": {"low": 1, "high": 9}, "ngrams": {"low": 1.0, "high": 3.0}}).ranges
    assert [type(each.low) for each in ranges.values()] == [float, int]


def test_a_trial_that_lags_is_pruned():
    earlier = [Trial(settings={}, state="complete", score=0.9, curve=[0.8, 0.9])] * 3
    for accuracy, pruned in ((0.6, True), (0.85, False)):
        trial = optuna_study(earlier).ask()
        trial.report(accuracy, 1)
        assert trial.should_prune() == pruned


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"search": {"C": {"low": 2, "high": 1}}}, "low must be below high"),
        ({"search": {"C": {"low": 1}}}, "high"),
        ({"search": {"C": {"low": 0, "high": 1, "log": True}}}, "above 0"),
        ({"search": {"C": {"low": -1, "high": 1}}}, "C must be"),
        ({"search": {"C": 1}}, "must be a list"),
        ({"search": {"vocab_size": [10, 20]}}, "no effect"),
        ({"search": {"seed": [1, 2]}}, "Use seeds"),
        ({"search": {"C": [1, 2]}, "sweep": {"ngrams": [1]}}, "its own study"),
        ({"trials": 5}, "without"),
    ],
)
def test_a_faulty_search_is_refused(keys, message):
    with pytest.raises(KerasentiError, match=message):
        Study(CORPUS, settings={"model": "svm"}, **keys)

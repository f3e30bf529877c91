from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_html_repr

from kerasenti import KerasentiError, SentimentClassifier, evaluate
from kerasenti.datasets import Corpus
from kerasenti.settings import defaults, model_names, parse_value, preset, resolve
from kerasenti.support.metrics import kept_epoch

WITHOUT_BERT = [name for name in model_names() if "tuned_layers" not in defaults(name)]


def small(model, **settings):
    return SentimentClassifier(
        model, **(samples.SMALL if preset(model)["family"] == "words" else {}) | settings
    )


@pytest.mark.parametrize("model", WITHOUT_BERT)
def test_every_model_learns_from_a_sorted_file_and_copes_with_awkward_text(model):
    texts, labels = samples.reviews({"negative": 120, "positive": 120})
    fitted = small(model).fit([*texts[::2], "", "好"], [*labels[::2], "negative", "positive"])
    assert fitted.score(texts[1::2], labels[1::2]) > 0.85
    together = fitted.predict_proba(samples.AWKWARD)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(
        [fitted.predict_proba([text])[0] for text in samples.AWKWARD], together, atol=1e-5
    )
    assert fitted.predict([]).shape == (0,)


@pytest.mark.parametrize("model", ["fast", "slcabg", "svm", "nb", "knn", "rf"])
def test_default_settings_fit_a_corpus_smaller_than_one_batch(model):
    texts, labels = samples.reviews({"negative": 3, "positive": 4})
    assert SentimentClassifier(model).fit(texts, labels).predict(texts).tolist() == labels


def test_a_validation_set_smaller_than_one_batch_is_kept_out_of_the_vocabulary():
    texts, labels = samples.reviews({"negative": 110, "positive": 110})
    texts = [f"{text} id{number}" for number, text in enumerate(texts)]
    fitted = small("cnn", validation=0.1, batch_size=64).fit(texts, labels)
    assert fitted.history_[-1]["validation_accuracy"] > 0.9
    assert sum(word.startswith("id") for word in fitted.fitted_.vocabulary.words) == 198


@pytest.mark.parametrize("model", ["fast", "slcabg", "svm"])
def test_default_settings_find_the_rare_class_at_95_to_5(model):
    fitted = SentimentClassifier(model).fit(*samples.reviews({"negative": 20, "positive": 380}))
    texts, labels = samples.reviews({"negative": 50, "positive": 50}, seed=1)
    assert fitted.score(texts, labels) > 0.9


def test_the_same_seed_gives_the_same_numbers_and_five_classes_work():
    texts, _ = samples.reviews({"negative": 60, "positive": 60})
    labels = [sum(thing in text for thing in samples.THINGS[:5]) + 3 * ("很" in text) for text in texts]
    first, second, other = (
        small("slcabg", epochs=1, seed=seed).fit(texts, labels).predict_proba(texts) for seed in (1, 1, 2)
    )
    assert first.shape[1] == len(set(labels)) >= 5
    np.testing.assert_array_equal(first, second)
    assert not np.allclose(first, other)


def test_a_word_that_the_file_holds_but_the_thesaurus_cut_is_unknown(tmp_path):
    (tmp_path / "vectors.txt").write_text("3 2\n很 1 0\n, 0 1\n糟糕 9 9\n", encoding="utf-8")
    fitted = small("cnn", embedding=tmp_path / "vectors.txt", vocab_size=2, epochs=1).fit(*samples.reviews())
    assert fitted.facts_["vocab_size"] == 2
    np.testing.assert_allclose(*fitted.predict_proba(["糟糕", "龘"]))


def test_max_length_truncates_and_is_recorded():
    fitted = small("cnn", max_length="mean", epochs=1).fit(["好 好", "差 差 差 差 差 差"], [1, 0])
    assert fitted.facts_["max_length"] == 4
    np.testing.assert_allclose(*fitted.predict_proba(["好 好 好 好", "好 好 好 好 差 差"]))


def test_short_training_rows_do_not_cut_a_longer_review():
    fitted = small("cnn", epochs=1).fit(["好 好", "差 差"], [1, 0])
    assert not np.allclose(*fitted.predict_proba(["好 好", "好 好 差 差"]))


def test_min_length_leaves_out_short_training_rows():
    texts, labels = ["好", "屏幕真的很好", "电池实在太差"], [0, 1, 0]
    assert SentimentClassifier("knn", min_length=3, min_count=1).fit(texts, labels).predict(
        ["好"]
    ).tolist() == [1]


def test_scikit_learns_tools():
    texts, labels = samples.reviews()
    texts, numbers = pd.Series(texts, index=range(500, 620)), np.array(labels) == "positive"
    model = SentimentClassifier(model="svm", C=2.0)
    assert is_classifier(model)
    assert clone(model).get_params() == {"model": "svm", "C": 2.0}
    assert cross_val_score(model, texts, numbers, cv=3, scoring="roc_auc").min() > 0.9
    search = GridSearchCV(small("cnn", epochs=2), {"learning_rate": [1e-9, 0.02]}, cv=2).fit(texts, labels)
    assert search.best_params_ == {"learning_rate": 0.02}
    assert deepcopy(search.best_estimator_).predict(texts).tolist() == search.predict(texts).tolist()
    assert "SentimentClassifier" in estimator_html_repr(search.best_estimator_)
    with pytest.raises(NotFittedError):
        model.predict(["好"])


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["好", "很好"], [1, 1], "at least two classes"),
        (["好", "差"], [1], "2 texts and 1 labels"),
        ("好差", [1, 0], "list of texts"),
        (["好", 3], [1, 0], "row 2"),
        (["好", "差"], [1, float("nan")], "Row 2 has no label"),
        (["好", "差" * 100_001], [1, 0], "limit is 100,000"),
        (["好"] * 101, range(101), "limit is 100 classes"),
    ],
)
def test_bad_input_is_refused(texts, labels, message):
    with pytest.raises(KerasentiError, match=message):
        SentimentClassifier().fit(texts, labels)


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        ("slcabg", {"dropuot": 0.2}, "Did you mean 'dropout'"),
        ("slcabg", {"dropout": 1.5}, "from 0 to 0.99; received 1.5"),
        ("slcabg", {"epochs": True}, "whole number"),
        ("slcabg", {"epochs": 2.5}, "whole number"),
        ("slcabg", {"pooling": "kmx"}, "Did you mean 'kmax'"),
        ("slcabg", {"lexicon": "duitr"}, "Did you mean 'dutir'"),
        ("slcabg", {"max_length": "average"}, "mean or max"),
        ("svm", {"dropout": 0.2}, "svm has no setting 'dropout'"),
        ("slcbag", {}, "Did you mean 'slcabg'"),
    ],
)
def test_bad_settings_are_refused_with_a_suggestion(model, given, message):
    with pytest.raises(KerasentiError, match=message):
        resolve(model, given)


def test_settings_as_people_type_them():
    typed = {
        "dropout": ".5",
        "widths": "2, 3",
        "learning_rate": "1e-3",
        "lexicon": "None",
        "punctuation": "False",
        "vocab_size": "5,000",
    }
    settings = resolve("SLCABG", {name: parse_value(name, text) for name, text in typed.items()})
    assert [settings[name] for name in typed] == [0.5, [2, 3], 0.001, "none", False, 5000]
    assert not resolve("slcabg", {"embedding": "bert"})["train_embedding"]


@pytest.fixture(scope="module")
def three_classes():
    return SentimentClassifier("svm").fit(*samples.reviews({"negative": 40, "neutral": 40, "positive": 40}))


def test_evaluation_on_one_class_only():
    texts, labels = samples.reviews()
    model = SentimentClassifier("svm").fit(texts, [int(label == "positive") for label in labels])
    scores = evaluate(model, Corpus("good", texts[60:], labels[60:]))
    assert (scores["accuracy"], scores["f1"], scores["confusion"]) == (1, 1, [[0, 0], [0, 60]])


def test_evaluation_names_a_label_that_the_model_never_saw(three_classes):
    with pytest.raises(KerasentiError, match="never saw the label 'spam'"):
        evaluate(three_classes, Corpus("odd", ["好", "买买买"], ["positive", "spam"]))


def test_evaluation_reads_numbers_as_the_models_classes(three_classes, tmp_path):
    texts = ["屏幕太差", "屏幕一般", "屏幕很好"]
    stars = samples.write_csv(tmp_path / "stars.csv", texts, [1, 3, 5])
    assert evaluate(three_classes, stars)["confusion"] == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    with pytest.raises(KerasentiError, match="negative or neutral"):
        evaluate(three_classes, samples.write_csv(tmp_path / "two.csv", texts[1:], [0, 1]))
    own = SentimentClassifier("nb").fit(texts * 2, [0, 1, 2] * 2)
    assert evaluate(own, samples.write_csv(tmp_path / "some.csv", texts[:2], [0, 1]))["accuracy"] == 1


def test_a_split_corpus_is_scored_on_its_test_part_with_and_without_training_rows(three_classes):
    texts, labels = ["屏幕很好", "屏幕很好", "电池太差"], ["positive", "positive", "positive"]
    scores = evaluate(three_classes, Corpus("split", texts, labels, split=["train", "test", "test"]))
    assert (scores["rows"], scores["accuracy"], scores["unseen"]["rows"], scores["unseen"]["accuracy"]) == (
        2,
        0.5,
        1,
        0,
    )


@pytest.mark.parametrize(
    ("model", "settings", "attends"),
    [
        ("slcabg", {}, True),
        ("bigru-attention", {}, True),
        ("slcabg", {"pooling": "global"}, False),
        ("svm", {}, False),
    ],
)
def test_explanations(model, settings, attends):
    fitted = small(model, **settings).fit(*samples.reviews())
    explanation = fitted.explain("昨天收到，屏幕糟糕")
    words = {word.text: word for word in explanation.words}
    assert (explanation.prediction, explanation.explained) == ("negative", "positive")
    assert min(words, key=lambda text: words[text].effect) == "糟糕"
    whole, without = fitted.predict_proba(["昨天收到，屏幕糟糕", "昨天收到，屏幕"])[:, 1]
    assert words["糟糕"].effect == pytest.approx(whole - without, abs=1e-5)
    assert (
        (words["糟糕"].lexicon_weight or 0) < 0 if model == "slcabg" else words["糟糕"].lexicon_weight is None
    )
    assert sum(word.attention or 0 for word in words.values()) == pytest.approx(float(attends), abs=1e-5)
    assert [len(fitted.explain(text).words) for text in samples.AWKWARD[:2]] == [0, 0]


def test_test_rows_are_scored_by_the_epoch_that_is_kept():
    texts, labels = samples.reviews({"negative": 110, "positive": 110})
    test = samples.reviews(seed=1)
    fitted = small("cnn", validation=0.2, epochs=8).fit(texts, labels[::2] * 2, test=test)
    assert kept_epoch(fitted.history_) < len(fitted.history_)
    np.testing.assert_allclose(fitted.test_probabilities_, fitted.predict_proba(test[0]), atol=1e-6)

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import samples
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_html_repr

from kerasenti import KerasentiError, SentimentClassifier
from kerasenti.support.metrics import kept_epoch
from kerasenti.training.models import find, model_names

WITHOUT_BERT = [name for name in model_names() if "tuned_layers" not in find(name).settings]


def small(model, **settings):
    return SentimentClassifier(model, **(samples.SMALL if find(model).family == "words" else {}) | settings)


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
    fitted = small("cnn", validation=0.1, batch_size=64, embedding="cbow").fit(texts, labels)
    assert fitted.history_[-1]["validation_accuracy"] > 0.9
    assert sum(word.startswith("id") for word in fitted.trained_.predictor.vocabulary.words) == 198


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
    fitted = SentimentClassifier("cnn", embedding=tmp_path / "vectors.txt", vocab_size=2, epochs=1)
    fitted.fit(*samples.reviews())
    assert fitted.facts_["vocab_size"] == 2
    np.testing.assert_allclose(*fitted.predict_proba(["糟糕", "龘"]))


def test_max_length_truncates_and_is_recorded():
    fitted = small("cnn", max_length="mean", epochs=1).fit(["good good", "bad " * 6], [1, 0])
    assert fitted.facts_["max_length"] == 4
    np.testing.assert_allclose(*fitted.predict_proba(["good " * 4, "good " * 4 + "bad bad"]))


def test_short_training_rows_do_not_cut_a_longer_review():
    fitted = small("cnn", epochs=1).fit(["good good", "bad bad"], [1, 0])
    assert not np.allclose(*fitted.predict_proba(["good good", "good good bad bad"]))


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


def test_settings_are_attributes():
    texts, labels = samples.reviews()
    model = SentimentClassifier("svm")
    assert model.C == 0.5
    model.C = 1e-6
    assert model.get_params() == {"model": "svm", "C": 1e-6}
    assert model.fit(X=texts, y=labels).settings_["C"] == 1e-6
    assert clone(model).set_params(C=3).C == 3
    model.dropuot = 0.2
    with pytest.raises(KerasentiError, match="dropuot"):
        model.fit(texts, labels)


@pytest.mark.parametrize("model", ["svm", "nb", "fast", "cnn"])
def test_sample_weight_settles_a_conflict(model):
    texts, labels = samples.reviews()
    flipped = ["positive" if label == "negative" else "negative" for label in labels]
    fitted = small(model).fit(texts * 2, labels + flipped, sample_weight=[0.05] * 120 + [2] * 120)
    assert fitted.score(texts, flipped) > 0.9
    for weights in ([1], [-1] * 120, [float("nan")] * 120):
        with pytest.raises(KerasentiError, match="sample_weight"):
            small(model).fit(texts, labels, weights)


def test_a_placeholder_is_an_empty_text():
    texts, labels = samples.reviews()
    placeholders = ["此用户没有填写评价", "此用户未填写评价内容"] * 20
    clean = SentimentClassifier("svm").fit(texts, labels)
    fitted = SentimentClassifier("svm").fit(texts + placeholders, labels + ["negative"] * 40)
    np.testing.assert_array_equal(fitted.predict_proba(texts), clean.predict_proba(texts))
    np.testing.assert_array_equal(*fitted.predict_proba(["此用户没有填写评价", ""]))


@pytest.mark.parametrize("model", ["svm", "nb", "fast", "lexicon", "slcabg"])
def test_the_same_words_get_the_same_score(model):
    scores = small(model).fit(*samples.reviews()).predict_proba(["质量很失望", "質量很失望", "质量 很 失望"])
    np.testing.assert_allclose(scores, [scores[0]] * 3, atol=1e-6)


def test_the_lexicon_model_refuses_to_guess_a_polarity():
    texts, labels = samples.reviews()
    with pytest.raises(KerasentiError, match="--labels"):
        SentimentClassifier("lexicon").fit(texts, ["甲" if label == "positive" else "乙" for label in labels])


def test_the_segmenter_is_stored(tmp_path):
    SentimentClassifier("nb", segmenter="jieba").fit(*samples.reviews()).save(tmp_path / "model")
    loaded = SentimentClassifier.load(tmp_path / "model")
    assert (loaded.segmenter, loaded.trained_.predictor.tokenizer.segmenter) == ("jieba", "jieba")


def test_a_long_text_is_explained_passage_by_passage(monkeypatch):
    fitted = SentimentClassifier("fast").fit(*samples.reviews())
    predictor, scored = fitted.trained_.predictor, []
    score = predictor.probabilities
    monkeypatch.setattr(predictor, "probabilities", lambda texts: scored.extend(texts) or score(texts))
    explanation = fitted.explain(("昨天收到，给家人买的，" * 900)[:9990] + "，屏幕糟糕")
    assert explanation.passages > 1
    assert sum(map(len, scored)) < 3 * predictor.explaining_budget
    assert min(explanation.words, key=lambda word: word.effect).text == "糟糕"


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

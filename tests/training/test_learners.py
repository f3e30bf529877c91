from types import SimpleNamespace

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from kerasenti import SentimentClassifier
from kerasenti.runtime import ngrams
from kerasenti.runtime.estimates import PREDICT
from kerasenti.runtime.ngrams import Ngrams, characters
from kerasenti.training.learners import LEARNERS

texts = st.lists(st.text("好差很不👍", min_size=1, max_size=8), min_size=1, max_size=9)


@given(texts, texts, st.integers(1, 4), st.booleans())
def test_ngrams_are_scikit_learns_up_to_the_order_of_columns(train, new, longest, tfidf):
    options = {"analyzer": "char", "ngram_range": (1, longest), "min_df": 2}
    train = [*train, train[0]]
    theirs = (TfidfVectorizer(sublinear_tf=True, **options) if tfidf else CountVectorizer(**options)).fit(
        train
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ngrams, "_CHUNK", 4)
        ours, x = Ngrams.fit(list(map(characters, train)), longest, 2, tfidf)
        products = ours.transform(list(map(characters, new))) @ x.T
    assert x.shape[1] == len(theirs.vocabulary_)
    np.testing.assert_allclose(
        products.toarray(), (theirs.transform(new) @ theirs.transform(train).T).toarray(), atol=1e-5
    )


@given(texts, texts)
def test_held_rows_keep_only_the_ngrams_that_new_rows_would(train, held):
    train, held = (list(map(characters, rows)) for rows in ([*train, train[0]], held))
    known = ngrams.as_fitted_on(Ngrams.fit(train + held, 3, 2, True)[1], np.arange(len(train)), 2)
    new = Ngrams.fit(train, 3, 2, True)[0].transform(held)
    np.testing.assert_array_equal(known[len(train) :].toarray() > 0, new.toarray() > 0)
    np.testing.assert_allclose(known[len(train) :].power(2).sum(axis=1), new.power(2).sum(axis=1), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_stored_arrays_predict_as_scikit_learn_does(classes):
    rng = np.random.default_rng(0)
    _, x = Ngrams.fit([rng.integers(0, 6, 30) for _ in range(120)], 2, 1, True)
    y, settings = (
        rng.integers(0, classes, 80),
        SimpleNamespace(C=0.5, alpha=0.1, trees=7, neighbours=5, seed=0),
    )
    ours = {
        name: PREDICT[name](fit(x[:80], y, np.ones(80), settings), x[80:]) for name, fit in LEARNERS.items()
    }
    theirs = {
        "nb": MultinomialNB(alpha=0.1).fit(x[:80], y),
        "rf": RandomForestClassifier(7, random_state=0).fit(x[:80], y, np.ones(80)),
        "knn": KNeighborsClassifier(5, metric="cosine", weights=lambda distance: 1 - distance).fit(x[:80], y),
    }
    for name, model in theirs.items():
        np.testing.assert_allclose(ours[name], model.predict_proba(x[80:]), atol=1e-4)
    np.testing.assert_array_equal(ours["svm"].argmax(axis=1), LinearSVC(C=0.5).fit(x[:80], y).predict(x[80:]))


@pytest.mark.parametrize("features", ["char-tfidf", "word-tfidf", "char-counts", "word-counts", "vectors"])
@pytest.mark.parametrize("model", list(LEARNERS))
def test_every_learner_takes_every_kind_of_features(model, features):
    texts, labels = samples.reviews({"negative": 150, "positive": 150})
    fitted = SentimentClassifier(
        model, features=features, **({"embedding": "random"} if features == "vectors" else {})
    ).fit(texts[::2], labels[::2])
    assert fitted.score(texts[1::2], labels[1::2]) > 0.8


def test_the_lexicon_model_applies_negation_and_degree(tmp_path):
    (tmp_path / "own.txt").write_text("满意,5\n失望,-5", encoding="utf-8")
    model = SentimentClassifier("lexicon", lexicon=tmp_path / "own.txt").fit(*samples.reviews())
    positive = model.predict_proba(
        ["非常失望", "失望", "不满意", "有点失望", "今天下雨", "满意", "非常满意"]
    )[:, 1]
    assert positive[0] < positive[1] <= positive[2] < positive[3] < positive[4] < positive[5] < positive[6]
    assert positive[4] == pytest.approx(0.5)
    three = SentimentClassifier("lexicon", lexicon=tmp_path / "own.txt").fit(
        ["满意", "下雨", "失望"], [1, 0, -1]
    )
    assert three.predict(["不失望", "晴天", "很不满意"]).tolist() == [1, 0, -1]

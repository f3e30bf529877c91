import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import evaluate, load_corpus, sentiment
from kerasenti.general import written
from kerasenti.runtime.checkpoint import GENERAL
from kerasenti.text.repeats import is_seen
from kerasenti.text.segmenters import load_segmenter
from kerasenti.training.loading import load_model


@pytest.fixture(scope="module")
def general():
    return load_model("general")


def test_it_is_at_most_20_megabytes():
    assert sum(path.stat().st_size for path in GENERAL.rglob("*")) <= 20_000_000


def test_it_holds_words_and_no_sentences(general):
    words = general.predictor.members[0].predictor.vocabulary.words
    long_words = [word for word in words if len(word) > 8 and not word.isascii() and len(set(word)) > 2]
    assert all(map(load_segmenter("rjieba", ()).in_dictionary, long_words))
    assert not [word for word in words if sum(map(str.isdigit, word)) > 4]


def test_it_tells_the_three_classes_apart(general):
    texts = ["质量太差了，非常失望", "收到了，还没用", "很好吃，下次还来"]
    assert general.ordered_proba(texts).argmax(axis=1).tolist() == [0, 1, 2]
    assert sentiment(texts) == pytest.approx([0, 0.5, 1], abs=0.15)


def test_it_passes_most_of_the_tuning_suite(general):
    suite = written.behaviour_suite("tuning")
    found = general.ordered_proba([each.text for each in suite]).argmax(axis=1)
    assert np.mean(found == [written.CLASSES.index(each.label) for each in suite]) >= 0.9


@given(
    st.lists(st.sampled_from([*samples.AWKWARD[:-1], *samples.reviews()[0][::10]]) | st.text(), min_size=1)
)
def test_a_score_does_not_depend_on_the_other_texts(general, texts):
    together = general.predict_proba(texts)
    np.testing.assert_allclose(together.sum(axis=1), 1)
    np.testing.assert_allclose(together[0], general.predict_proba(texts[:1])[0], atol=1e-4)


def test_it_knows_its_training_rows_and_never_saw_the_suite(general):
    corpus = load_corpus("reviews").subset(range(200))
    corpus.texts[-1] = "这一条评论不在任何语料之中"
    assert 150 < evaluate(general, corpus)["seen"] < 200  # Some are test rows of chnsenticorp.
    for part in ("held_out", "tuning"):
        assert not is_seen([each.text for each in written.behaviour_suite(part)], general.seen).any()


@pytest.mark.corpora
@pytest.mark.parametrize("name", ["eprstmt", "openrice", "restaurant-aspects"])
def test_it_never_saw_the_rows_that_it_is_scored_on(general, name):
    assert not is_seen(load_corpus(name).test_part().texts, general.seen).any()

import pytest

from kerasenti import Study, evaluate, load_corpus, train

pytestmark = pytest.mark.corpora


def test_the_svm_reaches_the_floor_on_hotel(tmp_path):
    results = Study("hotel", settings={"model": "svm"}, folds=5).run(tmp_path)
    assert results.estimate(0).mean > 0.9


def test_chnsenticorp_is_scored_with_and_without_its_leaked_rows():
    scores = evaluate(train("chnsenticorp", "svm"), "chnsenticorp")
    assert (scores["rows"], scores["seen"], scores["all"]["rows"]) == (865, 335, 1200)
    assert scores["all"]["accuracy"] > scores["accuracy"] > 0.9


def test_slcabg_trains_with_the_papers_lexicon_and_stop_words():
    corpus = load_corpus("cars")
    settings = {"lexicon": "dutir", "stopwords": "stopwords-yang", "chinese_only": True, "epochs": 3}
    model = train(corpus.subset(range(3000)), "slcabg", **settings)
    assert evaluate(model, corpus.subset(range(3000, 4000)))["accuracy"] > 0.8
    assert {word.text: word.lexicon_weight for word in model.explain("脏乱的车").words}["脏乱"] == -7


@pytest.mark.slow
@pytest.mark.parametrize("model", ["fast", "slcabg"])
def test_negation_turns_the_verdict(model):
    assert train("online-shopping", model).predict(["我很高兴", "我很不高兴"]).tolist() == [
        "positive",
        "negative",
    ]

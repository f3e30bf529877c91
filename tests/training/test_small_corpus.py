"""What `auto` chooses for a word network."""

import pytest
import samples

from kerasenti import SentimentClassifier
from kerasenti.backend import keras
from kerasenti.networks import word_inputs
from kerasenti.training import small_corpus, trainer, words

SMALL = {"embedding": "fasttext", "tokens": "subwords", "adversarial": 2.0}


@pytest.mark.parametrize(
    ("limit", "given", "chosen"),
    [
        (5000, {}, SMALL),
        (5000, {"lexicon": "none", "train_embedding": False}, SMALL),
        (5000, {"embedding_dim": 8}, SMALL | {"adversarial": 0.5}),
        (5000, {"adversarial": 0}, {"embedding": "fasttext", "tokens": "subwords"}),
        (5000, {"embedding": "skipgram"}, {"tokens": "words", "adversarial": 0}),
        (10, {}, {"embedding": "cbow", "tokens": "words", "adversarial": 0}),
    ],
)
def test_the_choices_depend_on_the_rows_and_the_embedding_alone(monkeypatch, limit, given, chosen):
    monkeypatch.setattr(small_corpus, "SMALL_CORPUS_ROWS", limit)
    job = small_corpus.with_automatic_choices(trainer.make_job("slcabg", given, samples.reviews()))
    assert job.automatic == chosen
    assert {name: getattr(job.settings, name) for name in chosen} == chosen


def test_a_builder_with_an_embedding_of_its_own_trains_without_the_perturbation():
    def own(embedding, num_classes):
        token_ids, mask = word_inputs()
        vectors = keras.layers.Embedding(1000, 4)(token_ids)
        mean = keras.layers.GlobalAveragePooling1D()(vectors, mask=mask)
        return keras.Model([token_ids, mask], keras.layers.Dense(num_classes, "softmax")(mean))

    model = SentimentClassifier(own, epochs=1, embedding_dim=4).fit(*samples.reviews())
    assert {name: model.facts_[name] for name in SMALL} == SMALL | {"adversarial": 0}


def test_a_rare_word_of_the_lexicon_is_not_spelled_out(tmp_path):
    (tmp_path / "lexicon.csv").write_text("惊艳,5\n糟心,-5\n", encoding="utf-8")
    texts, labels = samples.reviews()
    rows = [*texts, "外观惊艳"], [*labels, "positive"]
    job = trainer.make_job("slcabg", {"lexicon": tmp_path / "lexicon.csv"}, rows)
    assert words.fit_words(job, "subwords")[2][-1][-1] == "惊艳"

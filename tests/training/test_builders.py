"""Architectures of a user's own, from the builder to the trained model."""

import random

import numpy as np
import pytest
import samples

from kerasenti import KerasentiError
from kerasenti.backend import keras
from kerasenti.networks import classify, word_inputs
from kerasenti.training import trainer
from kerasenti.training.fitting import classification
from kerasenti.training.lengths import training_limit
from kerasenti.training.text_encoder import TextEncoder

layers = keras.layers
TEXTS, LABELS = samples.reviews()
SMALL = {"epochs": 1, "validation": 0, "embedding": "random", "embedding_dim": 8}


def fit(model, texts=TEXTS, labels=LABELS, **settings):
    return trainer.run(trainer.make_job(model, settings, (texts, labels)))[0]


def text_cnn(embedding, num_classes):
    token_ids, _ = word_inputs()
    x = embedding(token_ids)
    pooled = [layers.GlobalMaxPooling1D()(layers.Conv1D(8, width, padding="same")(x)) for width in (3, 4)]
    return keras.Model(token_ids, classify(layers.Concatenate()(pooled), num_classes, 0.1))


def flatten(embedding, num_classes):
    token_ids, _ = word_inputs()
    return keras.Model(token_ids, classify(layers.Flatten()(embedding(token_ids)), num_classes, 0.1))


def deep_pooling(embedding, num_classes):
    blocks = [layer for _ in range(2) for layer in (layers.Conv1D(4, 5), layers.MaxPooling1D(4))]
    ending = [layers.GlobalMaxPooling1D(), layers.Dense(num_classes, activation="softmax")]
    return keras.Sequential([embedding, *blocks, *ending])


def asks_for_length(embedding, num_classes, length):
    ending = layers.Dense(1, activation="sigmoid")
    model = keras.Sequential([keras.Input((length,)), embedding, layers.Flatten(), ending])
    model.compile("rmsprop", "binary_crossentropy", metrics=["accuracy"])
    return model


def averaging(embedding, num_classes):
    token_ids, mask = word_inputs()
    x = layers.GlobalAveragePooling1D()(embedding(token_ids), mask=mask)
    return keras.Model([token_ids, mask], classify(x, num_classes, 0.1))


@pytest.mark.parametrize(
    ("builder", "length", "notice"),
    [
        (text_cnn, 16, "depend on padding"),
        (flatten, 16, "cannot be built for rows of any length"),
        (deep_pooling, 64, "cannot read short reviews"),
        (asks_for_length, 16, None),
        (averaging, None, None),
    ],
)
def test_a_stock_architecture_scores_a_review_alike_in_any_batch(builder, length, notice, capfd):
    model = fit(builder, **SMALL)
    assert model.facts.get("fixed_length") == length
    said = capfd.readouterr().err
    assert notice in said if notice else "padded" not in said
    alone, together = model.predict_proba(["好"]), model.predict_proba(["好", TEXTS[0] * 30])
    np.testing.assert_allclose(alone[0], together[0], atol=1e-6)


def test_a_builder_with_a_length_is_given_max_length():
    assert fit(asks_for_length, **SMALL, max_length=5).predictor.network.model.input.shape == (None, 5)


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (lambda: [layers.GlobalMaxPooling1D(), layers.Dense(1)], "not logits"),
        (lambda: [layers.GlobalMaxPooling1D(), layers.Dense(1, "softmax")], "must give probabilities"),
        (lambda: [layers.GlobalMaxPooling1D(), layers.Dense(2, "sigmoid")], "must give probabilities"),
        (lambda: [layers.Dense(1, "sigmoid")], "Pool over the words"),
        (lambda: [layers.Dense(1, "sigmod")], r"failed at line \d+ of test_builders.py. ValueError.*sigmod"),
    ],
)
def test_a_builders_mistake_is_named(ending, message):
    with pytest.raises(KerasentiError, match=message):
        fit(lambda embedding, num_classes: keras.Sequential([embedding, *ending()]), **SMALL)


def test_a_setting_that_a_builders_compile_makes_void_is_refused_unless_the_builder_takes_it():
    with pytest.raises(KerasentiError, match="learning_rate has no effect"):
        fit(asks_for_length, **SMALL, learning_rate=0.1)

    def takes_it(embedding, num_classes, learning_rate=0.01):
        model = averaging(embedding, num_classes)
        model.compile(keras.optimizers.SGD(learning_rate))
        return model

    slow, quick = (fit(takes_it, **SMALL, learning_rate=rate).history[0] for rate in (1e-6, 1))
    assert slow["train_loss"] != quick["train_loss"]


def test_a_builder_on_bert_takes_the_same_settings(tiny_bert):
    def flat(encoder, num_classes):
        return keras.Model(encoder.inputs, classify(layers.Flatten()(encoder.output), num_classes, 0.1))

    settings = {"optimizer": keras.optimizers.AdamW(0.01), "loss": "focal", "adversarial": 0.5}
    model = fit(flat, bert=tiny_bert, tuned_layers=1, schedule="cosine", **settings)
    assert model.facts["fixed_length"] == model.facts["max_length"]
    assert (model.predict_proba(TEXTS).argmax(axis=1) == model.classes.numbers(LABELS)).mean() > 0.7


def test_a_fit_is_repeatable_and_leaves_the_callers_random_numbers_alone():
    scores = []
    for seed in (0, 0, 1):
        random.random()
        states = random.getstate(), np.random.get_state()
        scores.append(fit("cnn", **SMALL, filters=4, seed=seed).predict_proba(TEXTS).tolist())
        np.testing.assert_equal((random.getstate(), np.random.get_state()), states)
    assert scores[0] == scores[1] != scores[2]


def test_one_huge_row_is_cut_for_training_and_ordinary_long_rows_are_not():
    lengths = np.random.default_rng(0).integers(1, 300, 1000)
    assert training_limit("auto", lengths) == training_limit("max", lengths) == lengths.max()
    assert training_limit("auto", np.append(lengths, 100_000)) < 600
    assert training_limit("mean", np.append(lengths, 100_000)) < 160
    model = fit(averaging, [*TEXTS, "屏幕很好" * 25_000], [*LABELS, LABELS[0]], **SMALL)
    assert (model.facts["max_length"], model.predictor.limit) == (128, 2000)


def test_texts_become_arrays_for_ones_own_fit():
    encoder = TextEncoder(max_length=12, embedding="random", embedding_dim=8).fit(TEXTS, LABELS)
    x, y = encoder.transform(TEXTS), encoder.class_numbers(LABELS)
    assert "".join(encoder.words_[number] for number in x[0] if number) == TEXTS[0].replace("，", ",")
    assert encoder.classes_[y].tolist() == list(LABELS)
    model = keras.Sequential([encoder.embedding(), layers.Flatten(), layers.Dense(1, "sigmoid")])
    model.compile(keras.optimizers.Adam(0.05), "binary_crossentropy", metrics=["accuracy"])
    assert model.fit(x, y, epochs=5, verbose=0).history["accuracy"][-1] > 0.9
    with pytest.raises(KerasentiError, match="Unknown setting 'epochs'"):
        TextEncoder(epochs=3)


def test_a_compiled_network_is_reused_with_the_results_of_a_new_one(monkeypatch):
    settings = {**SMALL, "epochs": 2, "units": 4, "adversarial": 1.0, "precision": "float32"}
    fit("bigru-attention", TEXTS[5:], LABELS[5:], **settings, vocab_size=20, seed=3, learning_rate=0.1)
    with monkeypatch.context() as patch:
        patch.setattr(classification, "compile_trainer", None)
        reused = fit("bigru-attention", **settings, vocab_size=30)
    # A callback rules out a stand-in.
    new = fit("bigru-attention", **settings, vocab_size=30, callbacks=[keras.callbacks.Callback()])
    assert reused.history == new.history
    np.testing.assert_equal(*(each.predictor.network.model.get_weights() for each in (reused, new)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": keras.optimizers.SGD(0.1), "learning_rate": 0.5}, "learning_rate has no effect"),
        ({"schedule": keras.optimizers.schedules.CosineDecay(0.1, 9), "warmup": 0.1}, "warmup has no effect"),
        ({"optimizer": "adamm"}, "Did you mean 'adam'"),
        ({"loss": "focall"}, "Did you mean 'focal'"),
        ({"callbacks": [print]}, "callbacks must be"),
    ],
)
def test_a_wrong_or_void_setting_is_refused_before_training(settings, message):
    with pytest.raises(KerasentiError, match=message):
        trainer.make_job("cnn", settings, (TEXTS, LABELS))

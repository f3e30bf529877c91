import gc
import pickle
import weakref

import cloudpickle
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.backend import ON_TENSORFLOW, keras, ops, seeded
from kerasenti.layers import WordEmbedding
from kerasenti.networks import classify, word_inputs
from kerasenti.networks.inference import Forward, probabilities
from kerasenti.runtime.batches import Sequences, like_length
from kerasenti.settings.fitting import FitSettings
from kerasenti.settings.keras_objects import Blueprint
from kerasenti.support import progress
from kerasenti.support.metrics import log_loss
from kerasenti.training.fitting.classification import Examples, fit_classifier
from kerasenti.training.fitting.compiling import Encoder
from kerasenti.training.fitting.optimizers import use_dense_gradients
from kerasenti.training.fitting.schedules import rate_factor

SETTINGS = {"epochs": 3, "batch_size": 8, "learning_rate": 0.01, "precision": "float32"}
ONE_STEP = {"epochs": 1, "batch_size": 64}


def network(dropout=0.3, classes=2, normalised=False, trainable=True):
    with seeded(0):
        vectors = np.random.default_rng(0).normal(size=(12, 4))
        token_ids, mask = word_inputs()
        x = WordEmbedding.from_vectors(vectors, trainable=trainable)(token_ids)
        x = keras.layers.GlobalAveragePooling1D()(x, mask=mask)
        if normalised:
            x = keras.layers.BatchNormalization(momentum=0.5)(x)
        return keras.Model([token_ids, mask], classify(x, classes, dropout))


def examples(seed, flipped=False):
    """The class is whether word 2 occurs."""
    rng = np.random.default_rng(seed)
    rows = [rng.integers(1, 8, rng.integers(1, 8)) for _ in range(64)]
    return Examples(Sequences.of(rows), np.array([(2 in row) != flipped for row in rows], int), np.ones(64))


def train(model, parts=None, options=None, **changes):
    for name in ("optimizer", "loss", "schedule"):
        if not isinstance(changes.get(name, ""), str):
            changes[name] = Blueprint.of(changes[name])
    changes["callbacks"] = [Blueprint.of(callback) for callback in changes.get("callbacks", ())]
    options = {"word_vectors": model.get_layer("embedding").vectors, **(options or {})}
    return fit_classifier(
        model, parts or {"train": examples(0)}, FitSettings(**SETTINGS | changes), **options
    )


def changes_by(model, *arguments, **changes):
    before = model.get_weights()
    train(model, *arguments, **changes)
    return [new - old for new, old in zip(model.get_weights(), before, strict=True)]


def assert_close(ours, theirs, tolerance=1e-5):
    for our_array, their_array in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(our_array, their_array, atol=tolerance)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200), st.integers(1, 40), st.booleans())
def test_batches_hold_every_row_once_within_their_limits(lengths, size, shuffled):
    lengths = np.array(lengths)
    batches = like_length(lengths, size, np.random.default_rng(0) if shuffled else None, max_tokens=256)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(
        len(rows) <= size and (len(rows) == 1 or len(rows) * lengths[rows].max() <= 256) for rows in batches
    )
    assert len(batches) == len(
        like_length(lengths, size, np.random.default_rng(1) if shuffled else None, 256)
    )


def test_batches_pad_little_and_change_with_the_epoch():
    lengths = np.random.default_rng(0).geometric(0.04, 5000)
    first, second = (like_length(lengths, 32, np.random.default_rng(epoch)) for epoch in (0, 1))
    assert sum(len(rows) * lengths[rows].max() for rows in first) < 1.25 * lengths.sum()
    assert len({frozenset(rows) for rows in first} & {frozenset(rows) for rows in second}) < 3
    assert abs(np.corrcoef(range(len(first)), [lengths[rows].mean() for rows in first])[0, 1]) < 0.3


def test_steps_equal_those_of_keras_with_its_own_adam():
    ours, theirs, data = network(0), network(0), examples(0)
    history = train(ours, batch_size=64, weight_decay=0.5).history
    optimizer = keras.optimizers.AdamW(0.01, weight_decay=0.5)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    if ON_TENSORFLOW:
        use_dense_gradients(optimizer)
    theirs.compile(optimizer, "binary_crossentropy", metrics=["accuracy"])
    expected = theirs.fit(data.data.pad(np.arange(64)), data.targets, batch_size=64, epochs=3, verbose=0)
    assert_close(ours.get_weights(), theirs.get_weights())
    assert [record["train_loss"] for record in history] == pytest.approx(expected.history["loss"], abs=1e-5)
    assert [record["train_accuracy"] for record in history] == pytest.approx(expected.history["accuracy"])


def test_a_row_counts_the_same_in_a_short_batch():
    whole, halves = (
        changes_by(
            network(0), None, {"max_tokens": tokens}, **ONE_STEP, optimizer="sgd", average_weights=False
        )
        for tokens in (1000, 100)
    )
    assert_close(whole, halves)


@pytest.mark.parametrize("trainable", [True, False])
def test_an_adversarial_step_adds_the_gradient_at_the_perturbed_vectors(trainable):
    step = {**ONE_STEP, "optimizer": "sgd", "learning_rate": 1.0}
    plain, perturbed = changes_by(network(0), **step), network(0)
    vectors = perturbed.get_layer("embedding").vectors
    vectors.assign(vectors.numpy() - 0.7 * plain[0] / np.linalg.norm(plain[0]))
    expected = [first + second for first, second in zip(plain, changes_by(perturbed, **step), strict=True)]
    if not trainable:
        expected[0][:] = 0
    assert_close(changes_by(network(0, trainable=trainable), **step, adversarial=0.7), expected)


@pytest.mark.skipif(not ON_TENSORFLOW, reason="JAX compiles each shape")
def test_one_trace_serves_every_length(monkeypatch):
    model, traces, call = network(), [], keras.layers.Dropout.call

    def counted(self, inputs, training=False):
        traces.append(training)
        return call(self, inputs, training)

    monkeypatch.setattr(keras.layers.Dropout, "call", counted)
    train(model, {"train": examples(0), "validation": examples(2), "test": examples(1)})
    assert traces.count(True) == 1
    assert len(traces) <= 3


def test_training_stops_early_and_keeps_all_weights_of_the_best_epoch():
    model, held = network(normalised=True), examples(0, flipped=True)
    outcome = train(model, {"train": examples(0), "validation": held, "test": held}, epochs=50)
    losses = [record["validation_loss"] for record in outcome.history]
    assert len(losses) == max(np.argmin(losses) + 3, 200 / 8) < 50
    predicted = probabilities(Forward(model), held.data)
    assert log_loss(held.targets, predicted) == pytest.approx(min(losses), abs=1e-5)
    assert_close([outcome.tested], [predicted])
    scores = [f"{part}_{score}" for part in ("train", "validation", "test") for score in ("loss", "accuracy")]
    assert list(outcome.history[0]) == ["epoch", *scores]


def test_test_rows_change_nothing_and_callbacks_cannot_see_them():
    models, seen = (network(), network()), set()
    spy = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: seen.update(logs))
    parts = {"train": examples(0), "validation": examples(2)}
    train(models[0], parts)
    train(models[1], parts | {"test": examples(1, flipped=True)}, callbacks=[spy])
    np.testing.assert_equal(models[0].get_weights(), models[1].get_weights())
    assert seen == {"loss", "accuracy", "val_loss", "val_accuracy"}


def test_averaging_keeps_the_weighted_mean_of_the_last_epoch_and_does_not_change_the_steps():
    steps = []

    class Record(keras.callbacks.Callback):
        def on_train_batch_end(self, batch, logs=None):
            steps.append(self.model.get_layer("probabilities").get_weights()[0])

    train(network(), callbacks=[Record()], average_weights=False)
    train(averaged := network())
    expected = np.average(steps[-5::4], axis=0, weights=[1, 2])
    assert_close([averaged.get_layer("probabilities").get_weights()[0]], [expected])


def test_a_run_resumes_from_its_last_finished_epoch_with_the_same_result(tmp_path, monkeypatch):
    parts, state = {"train": examples(0), "validation": examples(1)}, {"resume": tmp_path / "state.npz"}
    settings, epochs = {"schedule": "linear", "warmup": 0.2, "epochs": 4}, []

    def interrupt_once(record):
        epochs.append(record["epoch"])
        if epochs == [1, 2, 3]:
            raise KeyboardInterrupt

    expected = train(whole := network(normalised=True), parts, **settings).history
    monkeypatch.setattr(progress, "say_scores", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train(network(normalised=True), parts, state, **settings)
    resumed = network(normalised=True)
    assert train(resumed, parts, state, **settings).history == expected
    assert epochs == [1, 2, 3, 3, 4]
    np.testing.assert_equal(resumed.get_weights(), whole.get_weights())
    assert not state["resume"].exists()


def test_a_nan_loss_is_an_error():
    model = network()
    model.get_layer("probabilities").bias.assign([np.nan])
    with pytest.raises(KerasentiError, match="loss became nan"):
        train(model)


def test_a_finished_fit_keeps_neither_its_network_nor_its_rows():
    model, rows = network(), examples(0)
    train(model, {"train": rows, "validation": rows, "test": rows}, epochs=1)
    references = [weakref.ref(each) for each in (model, model.get_layer("embedding").vectors, rows)]
    del model, rows
    gc.collect()
    assert [reference() for reference in references] == [None] * 3


def test_the_rate_warms_up_and_decays():
    assert [rate_factor("linear", 0.2, done) for done in (0.1, 0.2, 0.6, 1)] == pytest.approx(
        [0.5, 1, 0.5, 0]
    )
    assert [rate_factor("cosine", 0, done) for done in (0, 1 / 3, 1)] == pytest.approx([1, 0.75, 0])
    assert [rate_factor("constant", 0.2, done) for done in (0.1, 0.9)] == pytest.approx([0.5, 1])


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_the_encoder_learns_and_decays_at_its_own_rate(optimizer):
    step, model = {**ONE_STEP, "optimizer": optimizer, "weight_decay": 1.0}, network(0)
    encoder = Encoder(model.get_layer("embedding").trainable_variables, 0.001)
    slowed, (vectors, *others) = (
        changes_by(model, None, {"encoder": encoder}, **step),
        changes_by(network(0), **step),
    )
    assert_close(slowed, [vectors / 10, *others], 1e-6)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("loss", "formula"),
    [
        ("focal", lambda p: -((1 - p) ** 2) * np.log(p)),
        ("sparse_categorical_crossentropy", lambda p: -np.log(p)),
        (keras.losses.CategoricalCrossentropy(), lambda p: -np.log(p)),
    ],
)
def test_a_loss_gets_the_targets_that_it_expects(classes, loss, formula):
    model, rows = network(0, classes), examples(0)
    rows = Examples(rows.data, rows.targets, np.linspace(0.5, 3, 64))
    true_class = probabilities(Forward(model), rows.data)[np.arange(64), rows.targets]
    record = train(model, {"train": rows}, loss=loss, optimizer=keras.optimizers.SGD(0.0), epochs=1).history[
        0
    ]
    assert record["train_loss"] == pytest.approx(np.average(formula(true_class), weights=rows.weights), 1e-4)


def test_a_builders_own_compile_is_honoured_and_voids_settings():
    model = network()
    model.compile(
        keras.optimizers.SGD(0.0), "binary_crossentropy", metrics=["accuracy", keras.metrics.AUC(name="auc")]
    )
    before = model.get_weights()
    history = train(model, {"train": examples(0), "validation": examples(1)}, epochs=1).history
    assert_close(model.get_weights(), before, 1e-6)
    assert 0 < history[0]["validation_auc"] < 1
    with pytest.raises(KerasentiError, match="learning_rate has no effect"):
        train(model, None, {"chosen": ["learning_rate"]})


def test_stock_callbacks_work_and_write_to_the_folder_of_the_run(tmp_path):
    callbacks = [
        keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=1),
        keras.callbacks.EarlyStopping("val_accuracy", patience=2, restore_best_weights=True),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.ModelCheckpoint(tmp_path / "{epoch}.keras"),
        keras.callbacks.TensorBoard(tmp_path),
    ]
    model, parts = network(), {"train": examples(0), "validation": examples(0, flipped=True)}
    outcome = train(model, parts, {"run_name": "one"}, callbacks=callbacks, epochs=30, schedule="linear")
    assert len(outcome.history) == outcome.facts["epochs"] + 2 < 30
    saved = keras.saving.load_model(tmp_path / "one" / f"{outcome.facts['epochs']}.keras")
    np.testing.assert_equal(saved.get_weights(), model.get_weights())
    log = np.genfromtxt(tmp_path / "one" / "log.csv", delimiter=",", names=True)
    assert log["learning_rate"][[0, -1]].tolist() == pytest.approx([0.01, 0.01 / 2 ** (len(log) - 2)])
    assert list((tmp_path / "one" / "validation").glob("events*"))
    assert all(callback.model is None for callback in callbacks)
    with pytest.raises(KerasentiError, match="no validation rows"):
        train(model, callbacks=callbacks)


def test_objects_are_copied_and_known_by_their_contents():
    class Scaled(keras.losses.Loss):
        def __init__(self, factor):
            super().__init__()
            self.factor = factor

        def call(self, y_true, y_pred):
            return self.factor * ops.mean(ops.square(y_true - y_pred), axis=-1)

    def objects(number):
        schedule = keras.optimizers.schedules.CosineDecay(0.1, 10 * number)
        return [
            keras.optimizers.SGD(0.1 * number),
            keras.optimizers.SGD(schedule),
            schedule,
            Scaled(number),
            keras.losses.BinaryFocalCrossentropy(gamma=number),
            lambda y_true, y_pred: number * y_pred,
            keras.callbacks.EarlyStopping(patience=number),
        ]

    first, again, other = ([repr(Blueprint.of(each)) for each in objects(number)] for number in (1, 1, 2))
    assert first == again
    assert len({*first, *other}) == 2 * len(first)
    assert (
        str(Blueprint.of(keras.optimizers.SGD(0.1, momentum=0.9))) == "SGD(learning_rate=0.1, momentum=0.9)"
    )
    assert pickle.loads(cloudpickle.dumps(Blueprint.of(Scaled(3)))).make().factor == 3

    optimizer = objects(1)[1]
    runs = [changes_by(network(), optimizer=optimizer, loss=Scaled(3)) for _ in range(2)]
    np.testing.assert_equal(*runs)
    assert np.any(runs[0][0])
    assert not optimizer.built

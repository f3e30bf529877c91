import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.backend import ON_TENSORFLOW, keras
from kerasenti.layers import WordEmbedding
from kerasenti.networks import build_cnn
from kerasenti.runtime.batches import Sequences, like_length
from kerasenti.training.classification import Classification, Examples
from kerasenti.training.epochs import run_epochs, warm_up_and_decay
from kerasenti.training.steps import AdamStep, Forward

SETTINGS = {
    "epochs": 4,
    "batch_size": 8,
    "learning_rate": 0.01,
    "seed": 0,
    "patience": 2,
    "average_weights": True,
}


def network(dropout=0.3):
    keras.utils.set_random_seed(0)
    vectors = np.random.default_rng(0).normal(size=(12, 4))
    return build_cnn(WordEmbedding.from_vectors(vectors), dropout=dropout, widths=[2], filters=4)


def examples(seed, flipped=False):
    """The class is whether word 2 occurs."""
    rng = np.random.default_rng(seed)
    rows = [rng.integers(1, 8, rng.integers(1, 8)) for _ in range(64)]
    return Examples(Sequences.of(rows), np.array([(2 in row) != flipped for row in rows], int), np.ones(64))


def train(model, parts, kind=Classification, resume=None, **changes):
    return run_epochs(model, kind(Forward(model), parts, 8), SETTINGS | changes, resume=resume)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200), st.integers(1, 40), st.booleans())
def test_batches_hold_every_row_once_within_their_limits(lengths, size, shuffled):
    lengths = np.array(lengths)
    batches = like_length(lengths, size, np.random.default_rng(0) if shuffled else None, max_tokens=256)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(
        len(rows) <= size and (len(rows) == 1 or len(rows) * lengths[rows].max() <= 256) for rows in batches
    )


def test_batches_pad_little_and_change_with_the_epoch():
    lengths = np.random.default_rng(0).geometric(0.04, 5000)
    first, second = (like_length(lengths, 32, np.random.default_rng(epoch)) for epoch in (0, 1))
    assert sum(len(rows) * lengths[rows].max() for rows in first) < 1.25 * lengths.sum()
    assert len({frozenset(rows) for rows in first} & {frozenset(rows) for rows in second}) < 3
    assert abs(np.corrcoef(range(len(first)), [lengths[rows].mean() for rows in first])[0, 1]) < 0.3


def test_steps_equal_those_of_keras_with_its_own_adam():
    ours, theirs, data = network(0), network(0), examples(0)
    theirs.compile(keras.optimizers.Adam(0.01), "binary_crossentropy")
    step = AdamStep(ours, Classification.loss)
    for number, rows in enumerate(np.arange(32).reshape(4, 8), 1):
        step(
            data.data.pad(rows),
            [data.targets[rows].astype("int32"), np.full(8, 1 / 8, "float32")],
            0.01,
            number,
        )
        theirs.train_on_batch(data.data.pad(rows), data.targets[rows])
    for our_weight, their_weight in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(our_weight, their_weight, atol=1e-4)


def test_an_adversarial_step_adds_the_gradient_at_the_pushed_vectors_and_takes_the_push_back():
    data, rows = examples(0), np.arange(8)
    batch = data.data.pad(rows), [data.targets[rows].astype("int32"), np.ones(8, "float32")]

    def gradients(model, **options):
        """At a rate of 0 nothing is learned, and Adam's first moment is a tenth of the gradient."""
        step = AdamStep(model, Classification.loss, **options)
        step(*batch, 0, 1)
        return [10 * moment.numpy() for moment in step.moments[::2]]

    model = network(0)
    vectors = model.get_layer("embedding").vectors
    before, both = vectors.numpy().copy(), gradients(model, adversary=(vectors, 0.7))
    np.testing.assert_allclose(vectors.numpy(), before, atol=1e-6)
    plain = gradients(model)
    vectors.assign(before + 0.7 * plain[0] / np.linalg.norm(plain[0]))
    for total, first, second in zip(both, plain, gradients(model), strict=True):
        np.testing.assert_allclose(total, first + second, atol=1e-4)


@pytest.mark.skipif(not ON_TENSORFLOW, reason="JAX compiles each shape")
def test_one_trace_serves_every_length(monkeypatch):
    model, calls, call = network(), [], WordEmbedding.call
    monkeypatch.setattr(WordEmbedding, "call", lambda self, ids: calls.append(1) or call(self, ids))
    train(model, {"train": examples(0), "test": examples(1)})
    assert len(calls) == 2


def test_training_stops_early_and_keeps_the_best_epoch():
    model, parts = network(), {"train": examples(0), "validation": examples(0, flipped=True)}
    losses = [record["validation_loss"] for record in train(model, parts, epochs=50)]
    assert len(losses) == max(np.argmin(losses) + 3, 200 / 8) < 50
    assert Classification(Forward(model), parts, 8).evaluate()["validation_loss"] == pytest.approx(
        min(losses)
    )


def test_test_rows_change_nothing():
    models = network(), network()
    train(models[0], {"train": examples(0)})
    train(models[1], {"train": examples(0), "test": examples(1, flipped=True)})
    np.testing.assert_equal(models[0].get_weights(), models[1].get_weights())


def test_a_run_resumes_from_its_last_finished_epoch_with_the_same_result(tmp_path):
    class Interrupted(Classification):
        batches = 0

        def tally(self, *arguments):
            Interrupted.batches += 1
            if Interrupted.batches == 20:
                raise KeyboardInterrupt
            return super().tally(*arguments)

    parts, state = {"train": examples(0), "validation": examples(1)}, tmp_path / "state.npz"
    expected = train(whole := network(), parts)
    with pytest.raises(KeyboardInterrupt):
        train(network(), parts, Interrupted, state)
    resumed = network()
    assert train(resumed, parts, Interrupted, state) == expected
    assert Interrupted.batches == 20 + 16
    np.testing.assert_equal(resumed.get_weights(), whole.get_weights())
    assert not state.exists()


def test_a_nan_loss_is_an_error():
    model = network()
    model.get_layer("probabilities").bias.assign([np.nan])
    with pytest.raises(KerasentiError, match="loss became nan"):
        train(model, {"train": examples(0)})


def test_the_rate_warms_up_and_decays():
    assert list(map(warm_up_and_decay(0.2), (0.1, 0.2, 0.6, 1))) == pytest.approx([0.5, 1, 0.5, 0])

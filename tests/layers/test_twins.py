"""Each twin gives its plain layer's outputs and gradients. Run these with KERAS_BACKEND=jax too."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti.backend import ON_GPU, ON_TENSORFLOW, explicit_masks, keras, ops
from kerasenti.layers import (
    AttentionPooling,
    KMaxPooling,
    ParallelConvolution,
    TransformerBlock,
    WordEmbedding,
)
from kerasenti.layers.fast import accelerated
from kerasenti.layers.fast.pooling import FastKMaxPooling
from kerasenti.networks import build_slcabg, drop_features, recur, word_inputs

pytestmark = pytest.mark.filterwarnings(
    r"ignore:Layer '\w*' \(of type (GRU|LSTM|SimpleRNN|Bidirectional|Own)"
)
needs_fast_loop = pytest.mark.skipif(
    ON_GPU or not ON_TENSORFLOW, reason="The loop is for TensorFlow on a CPU"
)


def outputs_and_gradients(model, variables, inputs):
    direction = np.random.default_rng(3).normal(size=model(inputs).shape).astype("float32")
    if ON_TENSORFLOW:
        import tensorflow as tf

        with tf.GradientTape() as tape:
            outputs = model(inputs)
            loss = ops.sum(outputs * direction)
        return [outputs, *map(tf.convert_to_tensor, tape.gradient(loss, variables))]
    import jax

    def loss(values):
        with keras.StatelessScope(list(zip(variables, values, strict=True))):
            return (model(inputs) * direction).sum()

    return [model(inputs), *jax.grad(loss)([variable.value for variable in variables])]


def model_of(body, distinct_words=True):
    token_ids, mask = inputs = list(word_inputs())
    x = WordEmbedding.from_vectors(np.zeros((6, 4)), np.arange(6) / 2 - 1.2)(token_ids)
    with explicit_masks():
        model = keras.Model(inputs, body(x if distinct_words else ops.tanh(x), mask))
    rng = np.random.default_rng(1)
    for weight in model.trainable_weights:
        weight.assign(rng.normal(0, 0.5, weight.shape))
    return model


def twins_in(model):
    return [type(layer).__name__ for layer in model.layers if hasattr(layer, "plain")]


def assert_alike(plain, twins, lengths=(9, 4, 1), precision="float32"):
    fast = accelerated(plain, precision)
    assert twins_in(fast) == twins
    assert set(map(id, fast.trainable_variables)) == set(map(id, plain.trainable_variables))
    mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
    ids = (np.random.default_rng(2).integers(1, 6, mask.shape) * mask).astype("int32")
    results = [outputs_and_gradients(m, plain.trainable_variables, [ids, mask]) for m in (fast, plain)]
    for ours, theirs in zip(*results, strict=True):
        assert keras.backend.standardize_dtype(ours.dtype) == "float32"
        tolerance = 1e-4 if precision == "float32" else 0.05 * max(np.abs(theirs).max(), 1)
        np.testing.assert_allclose(ours, theirs, atol=tolerance)


@pytest.mark.parametrize("lengths", [(9, 4, 1), (2, 1, 1)])
@pytest.mark.parametrize("distinct_words", [True, False])
def test_convolution(lengths, distinct_words):
    plain = model_of(lambda x, mask: ParallelConvolution([1, 2, 3, 4, 5], 3)(x, mask=mask), distinct_words)
    assert_alike(plain, ["FastConvolution"], lengths)
    assert (accelerated(plain).layers[-1].embedding is not None) == distinct_words


@needs_fast_loop
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("lengths", [(9, 4, 1), (2, 1, 1), (3, 0, *[2] * 9)])
def test_convolution_and_its_maximum(lengths, precision):
    def body(x, mask):
        return keras.layers.GlobalMaxPooling1D()(ParallelConvolution([1, 2, 5], 3)(x, mask=mask))

    assert_alike(model_of(body, distinct_words=False), ["FastPooledConvolution"], lengths, precision)


@pytest.mark.parametrize("lengths", [(9, 4, 1), (2, 1, 1)])
def test_kmax_pooling(lengths):
    assert_alike(model_of(lambda x, mask: KMaxPooling(3)(x, mask=mask)), ["FastKMaxPooling"], lengths)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=2), st.sampled_from([1, 3, 8]), st.integers(0, 99))
def test_kmax_pooling_breaks_ties_alike(lengths, k, seed):
    x = np.random.default_rng(seed).integers(-2, 3, (2, 6, 3)).astype("float32")
    mask, plain = np.arange(6) < np.array(lengths)[:, None], KMaxPooling(k)
    twin, expected = FastKMaxPooling(plain), plain(x, mask=mask)
    np.testing.assert_array_equal(twin(x, mask=mask), expected)
    np.testing.assert_array_equal(twin(x), plain(x))
    np.testing.assert_array_equal(twin.keep(x, twin.positions(x, mask), mask), expected)  # As on a GPU.


@pytest.mark.parametrize("contexts", [None, 2])
def test_attention(contexts):
    assert_alike(model_of(lambda x, mask: AttentionPooling(5, contexts)(x, mask=mask)), ["FastAttention"])


@needs_fast_loop
@pytest.mark.parametrize("kind", ["rnn", "gru", "lstm", "bigru", "bilstm"])
@pytest.mark.parametrize("sequences", [False, True])
@pytest.mark.parametrize("distinct_words", [True, False])
def test_recurrent_layers(kind, sequences, distinct_words):
    plain = model_of(lambda x, mask: recur(x, mask, kind, 3, return_sequences=sequences), distinct_words)
    assert_alike(plain, ["FastRecurrent"])


@needs_fast_loop
@pytest.mark.parametrize(
    ("kind", "options"),
    [("gru", {"go_backwards": True}), ("bilstm", {"activation": "sigmoid", "return_sequences": True})],
)
def test_recurrent_options(kind, options):
    assert_alike(model_of(lambda x, mask: recur(x, mask, kind, 3, **options)), ["FastRecurrent"])


def test_feature_dropout_drops_the_same_features():
    plain = model_of(lambda x, mask: drop_features(x, 0.5) * ops.cast(mask, "float32")[..., None])
    fast, inputs = accelerated(plain), [np.full((3, 5), 2, "int32"), np.ones((3, 5), bool)]
    (state,) = plain.get_layer("feature_dropout").variables
    start = state.numpy()
    expected = np.asarray(plain(inputs, training=True))
    state.assign(start)
    assert twins_in(fast) == ["FastFeatureDropout"]
    assert 0 < (expected == 0).mean() < 1
    np.testing.assert_allclose(fast(inputs, training=True), expected, atol=1e-6)
    np.testing.assert_allclose(fast(inputs), plain(inputs))


@pytest.mark.parametrize(
    "body",
    [
        lambda x, mask: keras.layers.GRU(3, return_sequences=True)(x, mask=mask),  # Repeats the last output.
        lambda x, mask: keras.layers.GRU(3, activation="relu")(x, mask=mask),
        lambda x, mask: recur(x, mask, "gru", 3, go_backwards=True, return_sequences=True),
        lambda x, mask: keras.layers.GRU(3, reset_after=False)(x, mask=mask),
        lambda x, mask: keras.layers.GRU(3, activity_regularizer="l2")(x, mask=mask),
        lambda x, mask: keras.layers.GRU(3)(x, mask=mask, initial_state=x[:, 0, :3]),
        lambda x, mask: keras.layers.GRU(3)(x, mask=x[:, :, 0] > 0) * ops.cast(mask[:, :1], "float32"),
        lambda x, mask: keras.layers.GRU(3)(x[:, ::-1], mask=mask[:, ::-1]),
        lambda x, mask: keras.layers.Bidirectional(keras.layers.GRU(3), "sum")(x, mask=mask),
        lambda x, mask: type("Own", (keras.layers.GRU,), {})(3)(x, mask=mask),
    ],
)
def test_a_layer_that_its_twin_would_get_wrong_stays(body):
    plain = model_of(body)
    assert accelerated(plain) is plain


def test_a_shared_layer_and_a_nested_model_are_swapped():
    def body(x, mask):
        shared = AttentionPooling(2)
        inputs = [keras.Input((None, 4)), keras.Input((None,), dtype="bool")]
        inner = keras.Model(inputs, AttentionPooling(2)(inputs[0], mask=inputs[1]), name="inner")
        return shared(x, mask=mask) + shared(2 * x, mask=mask) + inner([x, mask])

    assert_alike(plain := model_of(body), ["FastAttention"] * 2)
    assert twins_in(accelerated(plain).get_layer("inner")) == ["FastAttention"]


def test_bfloat16_products_are_close_and_leave_float32_results():
    def body(x, mask):
        x = ParallelConvolution([2, 3], 2)(x, mask=mask)
        x = TransformerBlock(4, 2, 8)(x, mask=mask)
        return AttentionPooling(3)(x, mask=mask)

    twins = ["FastConvolution", "FastTransformerBlock", "FastAttention"]
    assert_alike(model_of(body), twins, precision="bfloat16")


@needs_fast_loop
def test_bfloat16_products_in_a_recurrent_layer():
    assert_alike(
        model_of(lambda x, mask: recur(x, mask, "bilstm", 3)), ["FastRecurrent"], precision="bfloat16"
    )


def test_fitting_the_fast_model_trains_the_plain_one_which_still_saves(tmp_path):
    rng = np.random.default_rng(0)
    plain = build_slcabg(WordEmbedding.from_vectors(rng.normal(size=(6, 4))), filters=2, units=2, k=2)
    inputs = [rng.integers(1, 6, (4, 5)).astype("int32"), np.ones((4, 5), bool)]
    before, fast = np.asarray(plain(inputs)), accelerated(plain)
    assert len(twins_in(fast)) == (5 if ON_TENSORFLOW and not ON_GPU else 4)
    assert set(map(id, fast.variables)) == set(map(id, plain.variables))
    fast.compile(keras.optimizers.SGD(1.0), "binary_crossentropy")
    fast.fit(inputs, np.ones(4), verbose=0)
    assert (np.asarray(plain(inputs)) > before).all()
    plain.save(tmp_path / "network.keras")
    np.testing.assert_allclose(
        keras.saving.load_model(tmp_path / "network.keras")(inputs), fast(inputs), atol=1e-5
    )


def test_a_network_of_checkpoint_format_1_gets_the_twins():
    stored = keras.saving.load_model(Path(__file__).parents[1] / "stored/format-1/slcabg/network.keras")
    fast, inputs = accelerated(stored), [np.array([[2, 3, 2, 0]], "int32"), np.array([[1, 1, 1, 0]], bool)]
    assert "FastConvolution" in twins_in(fast)
    assert "embedding" not in [layer.name for layer in fast.layers]
    np.testing.assert_allclose(fast(inputs), stored(inputs), atol=1e-6)

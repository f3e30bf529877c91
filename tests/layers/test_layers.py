import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti.backend import ON_TENSORFLOW, explicit_masks, keras, ops
from kerasenti.layers import AttentionPooling, KMaxPooling, ParallelConvolution, WordEmbedding
from kerasenti.networks import convolve_words, recur, word_inputs


def test_kmax_keeps_each_features_largest_values_in_order():
    x = np.array([[[1, 9], [5, 2], [3, 7], [4, 8]]], "float32")
    assert np.asarray(KMaxPooling(2)(x)).tolist() == [[[5, 9], [4, 8]]]


def test_kmax_never_picks_padding():
    x = np.array([[[-3], [-1], [-2], [99]], [[-5], [99], [99], [99]]], "float32")
    mask = np.array([[1, 1, 1, 0], [1, 0, 0, 0]], bool)
    assert np.asarray(KMaxPooling(2)(x, mask=mask)).tolist() == [[[-1], [-2]], [[-5], [0]]]


@given(st.lists(st.integers(1, 6), min_size=2, max_size=2), st.sampled_from([1, 3, 8]), st.integers(0, 99))
def test_kmax_equals_numpy_ties_included(lengths, k, seed):
    x = np.random.default_rng(seed).integers(-2, 3, (2, 6, 3)).astype("float32")
    pooled = np.asarray(KMaxPooling(k)(x, mask=np.arange(6) < np.array(lengths)[:, None]))
    for row, length in enumerate(lengths):
        places = np.sort(np.argsort(-x[row, :length], axis=0, kind="stable")[:k], axis=0)
        np.testing.assert_array_equal(pooled[row, : len(places)], np.take_along_axis(x[row], places, axis=0))
        assert not pooled[row, len(places) :].any()


def test_attention_with_literal_numbers():
    layer = AttentionPooling(1)
    layer.build((None, None, 1))
    layer.set_weights([np.array([[100.0]]), np.zeros(1), np.array([[np.log(3)]])])
    # u is 0 and 1, so the weights are 1/4 and 3/4.
    assert np.asarray(layer(np.array([[[0.0], [4.0]]], "float32")))[0, 0] == pytest.approx(3)


@pytest.mark.parametrize("contexts", [None, 2])
def test_attention_follows_equations_9_to_11_and_ignores_padding(contexts):
    rng = np.random.default_rng(0)
    h, lengths = rng.normal(size=(3, 5, 4)).astype("float32"), np.array([5, 2, 1])
    layer = AttentionPooling(6, contexts)
    layer.build(h.shape)
    layer.set_weights(
        [w := rng.normal(size=(4, 6)), b := rng.normal(size=6), u := rng.normal(size=(6, contexts or 1))]
    )
    pooled = np.asarray(layer(h, mask=np.arange(5) < lengths[:, None]))
    for row, length in enumerate(lengths):
        scores = np.exp(np.tanh(h[row, :length] @ w + b) @ u)
        expected = (scores / scores.sum(axis=0)).T @ h[row, :length]
        np.testing.assert_allclose(pooled[row], expected if contexts else expected[0], atol=1e-5)


def test_embedding_multiplies_by_the_sentiment_weight():
    layer = WordEmbedding.from_vectors(np.array([[0, 0], [1, 2], [3, 4]]), np.array([1, 1, -5]))
    assert np.asarray(layer(np.array([[2, 1]]))).tolist() == [[[-15, -20], [1, 2]]]
    assert [weight.name for weight in layer.trainable_weights] == ["vectors"]


def test_convolution_with_literal_numbers_reads_padding_as_zeros():
    layer = ParallelConvolution([3], 1)
    layer.build((None, None, 1))
    layer.set_weights([np.array([1.0, 10, 100]).reshape(3, 1, 1), np.array([-30.0])])
    outputs = layer(np.array([[[1], [2], [7]]], "float32"), mask=np.array([[True, True, False]]))
    assert np.asarray(outputs).ravel().tolist() == [180, 0, 0]


@pytest.mark.parametrize(
    "layer", [lambda: KMaxPooling(0), lambda: AttentionPooling(0), lambda: ParallelConvolution([], 1)]
)
def test_an_illegal_size_is_refused(layer):
    with pytest.raises(ValueError, match="from 1 up; received"):
        layer()


def outputs_and_gradients(model, inputs, direction):
    if ON_TENSORFLOW:
        import tensorflow as tf

        with tf.GradientTape() as tape:
            outputs = model(inputs)
            loss = ops.sum(outputs * direction)
        return outputs, map(tf.convert_to_tensor, tape.gradient(loss, model.trainable_weights))
    import jax

    fixed = [variable.value for variable in model.non_trainable_variables]
    loss = jax.grad(lambda weights: (model.stateless_call(weights, fixed, inputs)[0] * direction).sum())
    return model(inputs), loss([variable.value for variable in model.trainable_variables])


@pytest.mark.parametrize("lengths", [[9, 4, 1], [2, 1, 1]])
def test_the_fast_path_gives_the_outputs_and_gradients_of_embedding_plus_conv1d(lengths):
    rng, widths = np.random.default_rng(1), [1, 2, 3, 4, 5]
    mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
    ids = (rng.integers(1, 6, mask.shape) * mask).astype("int32")
    token_ids, padding_mask = inputs = list(word_inputs())
    embedding = WordEmbedding.from_vectors(rng.normal(size=(6, 4)))
    fast = keras.Model(inputs, convolve_words(embedding, token_ids, padding_mask, widths, 3))
    real = ops.cast(ops.expand_dims(padding_mask, -1), "float32")
    x = keras.layers.Embedding(6, 4)(token_ids) * real
    convolved = [keras.layers.Conv1D(3, width, padding="same", activation="relu")(x) for width in widths]
    stock = keras.Model(inputs, ops.concatenate(convolved, -1) * real)
    for ours, theirs in zip(fast.trainable_weights, stock.trainable_weights, strict=True):
        ours.assign(value := rng.normal(size=ours.shape))
        theirs.assign(value)
    direction = rng.normal(size=(*mask.shape, 15)).astype("float32")
    (ours, our_gradients), (theirs, their_gradients) = (
        outputs_and_gradients(m, [ids, mask], direction) for m in (fast, stock)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    for our_gradient, their_gradient in zip(our_gradients, their_gradients, strict=True):
        np.testing.assert_allclose(our_gradient, their_gradient, atol=1e-4)


@pytest.mark.parametrize("kind", ["rnn", "gru", "lstm", "bigru", "bilstm"])
@pytest.mark.parametrize("return_sequences", [False, True])
def test_a_recurrent_layer_gives_the_outputs_and_gradients_of_the_stock_one(kind, return_sequences):
    rng, mask = np.random.default_rng(2), np.arange(6) < np.array([[6], [1], [3]])
    ids = (rng.integers(1, 6, mask.shape) * mask).astype("int32")
    token_ids, padding_mask = inputs = list(word_inputs())
    x = keras.layers.Embedding(6, 4)(token_ids)
    cells = {"rnn": keras.layers.SimpleRNN, "gru": keras.layers.GRU, "lstm": keras.layers.LSTM}
    layer = cells[kind.removeprefix("bi")](3, return_sequences=return_sequences)
    with explicit_masks():
        layer = keras.layers.Bidirectional(layer) if kind.startswith("bi") else layer
        stock = keras.Model(inputs, layer(x, mask=padding_mask))
        fast = keras.Model(inputs, recur(x, padding_mask, kind, 3, return_sequences=return_sequences))
        fast.set_weights([rng.normal(0, 0.5, weight.shape) for weight in fast.weights])
        stock.set_weights(fast.get_weights())
        real = mask[..., None] if return_sequences else np.ones((3, 1))
        direction = (rng.normal(size=fast.output.shape[-1]) * real).astype("float32")
        (ours, our_gradients), (theirs, their_gradients) = (
            outputs_and_gradients(m, [ids, mask], direction) for m in (fast, stock)
        )
    np.testing.assert_allclose(np.asarray(ours) * real, np.asarray(theirs) * real, atol=1e-5)
    for our_gradient, their_gradient in zip(our_gradients, their_gradients, strict=True):
        np.testing.assert_allclose(our_gradient, their_gradient, atol=1e-4)

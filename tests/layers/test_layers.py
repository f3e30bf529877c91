import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti.layers import AttentionPooling, KMaxPooling, ParallelConvolution, WordEmbedding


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

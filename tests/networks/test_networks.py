import inspect

import numpy as np
import pytest

from kerasenti import networks
from kerasenti.backend import explicit_masks, keras
from kerasenti.bert.encoder import load_encoder
from kerasenti.layers import WordEmbedding
from kerasenti.networks.inference import Forward
from kerasenti.runtime.batches import Sequences
from kerasenti.settings import model_names, preset

NETWORKS = [name for name in model_names() if "network" in preset(name)]
CASES = [(name, {}) for name in NETWORKS] + [
    ("slcabg", {"pooling": pooling}) for pooling in ("window", "global")
]


def builder(name):
    return getattr(networks, f"build_{name.replace('-', '_')}")


def build(name, tiny_bert, classes=2, **options):
    keras.utils.set_random_seed(0)
    vectors = np.random.default_rng(0).normal(size=(30, 8))  # Even padding's vector is not zero.
    first = (
        load_encoder(tiny_bert) if preset(name)["family"] == "bert" else WordEmbedding.from_vectors(vectors)
    )
    network = builder(name)(first, classes, **options)
    for weight in network.trainable_weights:  # Zero biases would hide a lost mask.
        weight.assign_add(np.random.default_rng(1).normal(0, 0.05, weight.shape).astype("float32"))
    return network


@pytest.mark.parametrize(("name", "options"), CASES)
def test_a_text_scores_the_same_alone_in_a_batch_and_after_reloading(name, options, tiny_bert, tmp_path):
    network = build(name, tiny_bert, 3, **options)
    assert type(network).__name__ == "Functional"
    rng = np.random.default_rng(2)
    data, forward = Sequences.of([rng.integers(1, 30, length) for length in (1, 2, 7, 20)]), Forward(network)
    batch = data.pad(np.arange(4))
    together = forward(batch)
    assert together.shape == (4, 3)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    for row in range(4):
        np.testing.assert_allclose(forward(data.pad(np.array([row])))[0], together[row], atol=1e-5)
    network.save(tmp_path / "network.keras")
    with explicit_masks():
        np.testing.assert_allclose(
            keras.saving.load_model(tmp_path / "network.keras")(batch), together, atol=1e-5
        )


@pytest.mark.parametrize("name", NETWORKS)
def test_a_builders_defaults_are_the_listed_ones(name):
    parameters = inspect.signature(builder(name)).parameters
    for setting, value in preset(name)["network"].items():
        assert parameters[setting].default == (tuple(value) if isinstance(value, list) else value)


@pytest.mark.parametrize(("pooling", "steps"), [("kmax", 8), ("window", 12), ("global", 1)])
def test_the_three_poolings_leave_the_bigru_these_steps(pooling, steps, tiny_bert):
    network = build("slcabg", tiny_bert, pooling=pooling)
    pooled = keras.Model(network.inputs, network.get_layer("pooling").output)
    assert pooled([np.ones((2, 12), "int32"), np.ones((2, 12), bool)]).shape == (2, steps, 384)
    assert network.output.shape == (None, 1)


@pytest.mark.parametrize("name", ["slcabg", "bilstm-cnn", "bert-bigru", "gru", "lstm"])
def test_recurrent_layers_meet_cudnns_conditions(name, tiny_bert):
    layers = [getattr(layer, "forward_layer", layer) for layer in build(name, tiny_bert).layers]
    (layer,) = (layer for layer in layers if isinstance(layer, keras.layers.GRU | keras.layers.LSTM))
    wanted = {
        "activation": "tanh",
        "recurrent_activation": "sigmoid",
        "recurrent_dropout": 0,
        "unroll": False,
        "use_bias": True,
    }
    assert layer.get_config().items() >= wanted.items()
    assert layer.get_config().get("reset_after", True)

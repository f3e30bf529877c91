import inspect
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from kerasenti import networks
from kerasenti.backend import explicit_masks, keras
from kerasenti.bert.encoder import load_encoder
from kerasenti.layers import WordEmbedding
from kerasenti.networks.blocks import inputs_of_length
from kerasenti.runtime.batches import Sequences

SWITCHES = [
    dict(zip(("convolution", "bigru", "attention"), on, strict=True))
    for on in product([True, False], repeat=3)
]
CASES = [
    *((name, {}) for name in networks.builders()),
    *(("slcabg", {"pooling": pooling}) for pooling in ("window", "global")),
    *(("slcabg", switches) for switches in SWITCHES[1:]),
]


def build(name, tiny_bert, classes=2, **options):
    keras.utils.set_random_seed(0)
    vectors = np.random.default_rng(0).normal(size=(30, 8))  # Even padding's vector is not zero.
    builder = networks.builders()[name]
    on_bert = "encoder" in inspect.signature(builder).parameters
    network = builder(
        load_encoder(tiny_bert) if on_bert else WordEmbedding.from_vectors(vectors), classes, **options
    )
    for weight in network.trainable_weights:  # Zero biases would hide a lost mask.
        weight.assign_add(np.random.default_rng(1).normal(0, 0.05, weight.shape).astype("float32"))
    return network


@pytest.mark.filterwarnings("ignore:You are using a softmax")
@pytest.mark.parametrize(("name", "options"), CASES)
def test_a_text_scores_the_same_alone_in_a_batch_and_after_reloading(name, options, tiny_bert, tmp_path):
    network = build(name, tiny_bert, 3, **options)
    assert type(network).__name__ == "Functional"
    rng = np.random.default_rng(2)
    data = Sequences.of([rng.integers(1, 30, length) for length in (1, 3, 10)])
    batch = data.pad(np.arange(3))
    network.save(tmp_path / "network.keras")
    with explicit_masks():
        together = np.asarray(network(batch))
        alone = [network(data.pad(np.array([row])))[0] for row in range(2)]
        reloaded = keras.saving.load_model(tmp_path / "network.keras")(batch)
    assert together.shape == (3, 3)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(alone, together[:2], atol=1e-5)
    np.testing.assert_allclose(reloaded, together, atol=1e-5)


@pytest.mark.parametrize("switches", SWITCHES)
def test_a_switch_removes_its_layer_from_slcabg(switches, tiny_bert):
    names = [layer.name for layer in build("slcabg", tiny_bert, **switches).layers]
    assert {name: name in names for name in switches} == switches


def test_a_new_file_is_a_new_network_and_listing_it_needs_no_keras(tmp_path):
    (tmp_path / "mine.py").write_text("def build_my_network(embedding, num_classes): ...")
    script = """
import sys, typing
from kerasenti import networks
networks.__path__.append(sys.argv[1])
assert networks.builders()["my-network"] is networks.build_my_network
for builder in networks.builders().values():
    typing.get_type_hints(builder, include_extras=True)
assert "keras" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_inputs_have_the_length_that_is_asked_for():
    with inputs_of_length(5):
        assert [networks.word_inputs(length)[1].shape for length in (None, 7)] == [(None, 5), (None, 7)]
    assert networks.word_inputs()[0].shape == (None, None)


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

"""Networks give the same scores in ONNX Runtime as in Keras, wherever they are saved, pickled or forked."""

import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest

from kerasenti import networks
from kerasenti.backend import ON_TENSORFLOW, explicit_masks, keras, ops
from kerasenti.bert.encoder import load_encoder, stack
from kerasenti.layers import TransformerBlock, WordEmbedding
from kerasenti.networks import classify, word_inputs
from kerasenti.networks.inference import as_classes, as_inputs
from kerasenti.runtime.batches import Sequences
from kerasenti.runtime.onnx_network import OnnxNetwork
from kerasenti.support.errors import KerasentiError
from kerasenti.training import onnx_graph
from kerasenti.training.keras_network import KerasNetwork
from kerasenti.training.network_files import keras_model, open_network

ROWS = [np.random.default_rng(length).integers(1, 30, length) for length in (7, 1, 60, 2, 20)]
on_tensorflow = pytest.mark.skipif(not ON_TENSORFLOW, reason="Uses TensorFlow directly")


def built(builder, first=None, classes=2, vocab_size=30, width=8, **settings):
    keras.utils.set_random_seed(vocab_size)
    rng = np.random.default_rng(vocab_size)
    if first is None:
        first = WordEmbedding.from_vectors(rng.normal(size=(vocab_size, width)), rng.normal(size=vocab_size))
    with explicit_masks():
        model = builder(first, classes, **settings)
    for weight in model.trainable_weights:  # Zero biases would hide a lost mask.
        weight.assign_add(rng.normal(0, 0.05, weight.shape).astype("float32"))
    return model


def averaging(embedding, num_classes, middle=()):
    token_ids, mask = word_inputs()
    x = embedding(token_ids)
    for layer in middle:
        x = layer(x, mask=mask) if isinstance(layer, TransformerBlock) else layer(x)
    x = keras.layers.GlobalAveragePooling1D()(x, mask=mask)
    return keras.Model([token_ids, mask], classify(x, num_classes, 0.1))


def plain_scores(model, data):
    with explicit_masks():
        return as_classes(np.asarray(model(as_inputs(model, data.pad(np.arange(len(data)))))))


def operations_in(network):
    return {node.op_type for node in onnx.load_from_string(network.files["network.onnx"]).graph.node}


def assert_exports(model, folder, fixed_length=None):
    network, data = (
        KerasNetwork(model, fixed_length),
        Sequences.of([r[:fixed_length] for r in ROWS], fixed_length),
    )
    network.save(folder)
    loaded = open_network(folder)
    assert isinstance(loaded, OnnxNetwork)
    np.testing.assert_allclose(loaded.probabilities(data), plain_scores(model, data), atol=1e-5)
    ours, theirs = loaded.attention(data), network.attention(data)
    if theirs is None:
        assert ours is None
    else:
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
        assert ours.shape == (7,)
        assert ours.sum() == pytest.approx(1, abs=1e-5)
    return loaded


@pytest.mark.parametrize(
    ("name", "settings", "attends"),
    [
        ("slcabg", {"widths": [2, 3]}, True),
        ("slcabg", {"widths": [3], "pooling": "window", "bigru": False}, True),
        ("slcabg", {"widths": [3], "pooling": "global", "bigru": False}, False),
        ("bilstm-cnn", {"classes": 3}, False),
        ("rnn", {}, False),
    ],
)
def test_a_word_network_exports_with_its_attention(name, settings, attends, tmp_path):
    loaded = assert_exports(built(networks.builders()[name], **settings), tmp_path)
    assert (loaded.attention(Sequences.of(ROWS)) is not None) == attends


@pytest.mark.parametrize(
    ("kind", "options", "operation"),
    [
        ("gru", {"go_backwards": True}, "GRU"),
        ("bilstm", {"activation": "sigmoid"}, "LSTM"),
        ("birnn", {}, "RNN"),
    ],
)
def test_a_recurrent_layer_becomes_one_operation(kind, options, operation, tmp_path):
    def recurrent(embedding, num_classes):
        token_ids, mask = word_inputs()
        x = networks.recur(embedding(token_ids), mask, kind, 3, **options)
        return keras.Model([token_ids, mask], classify(x, num_classes, 0.1))

    operations = operations_in(assert_exports(built(recurrent), tmp_path))
    assert operation in operations
    assert "Loop" not in operations


def test_int8_scores_are_close_to_keras_and_do_not_depend_on_the_batch(tmp_path):
    model, data = built(averaging, width=256, middle=[TransformerBlock(256, 4, 64)]), Sequences.of(ROWS * 2)
    KerasNetwork(model, int8=True).save(tmp_path)
    loaded = open_network(tmp_path)
    assert "MatMulIntegerToFloat" in operations_in(loaded)
    together = loaded.probabilities(data)
    np.testing.assert_allclose(together, plain_scores(model, data), atol=0.01)
    alone = np.concatenate([loaded.probabilities(Sequences.of([row])) for row in ROWS * 2])
    np.testing.assert_allclose(together, alone, atol=1e-6)
    assert "MatMulIntegerToFloat" not in operations_in(assert_exports(model, tmp_path))


def test_the_dimension_aware_model_exports_from_inside_a_larger_model(tiny_bert, tmp_path):
    frozen = load_encoder(tiny_bert)
    encoder = stack(frozen.outputs[0].shape[-1], [], "tuned")
    top = built(networks.dimension_aware, encoder, 4, dimensions=3, kind="gru", units=4)
    token_ids, mask = inputs = list(word_inputs())
    with explicit_masks():
        whole = keras.Model(inputs, top([frozen([token_ids, mask]), mask]))
    loaded = assert_exports(whole, tmp_path)
    assert loaded.probabilities(Sequences.of(ROWS)).shape == (5, 3, 4)
    assert loaded.attention(Sequences.of(ROWS)) is not None


@pytest.mark.parametrize("length", [9, None])
def test_a_stock_network_on_ids_alone_exports_at_its_fixed_length(length, tmp_path):
    def stock(embedding, num_classes):
        layers = keras.layers
        ending = layers.Flatten() if length else layers.GlobalMaxPooling1D()
        middle = [layers.Conv1D(3, 4), layers.BatchNormalization(), layers.MaxPooling1D(2), ending]
        return keras.Sequential([keras.Input((length,)), embedding, *middle, layers.Dense(1, "sigmoid")])

    assert_exports(built(stock), tmp_path, fixed_length=9)


def test_a_network_that_leaves_its_mask_unused_exports(tmp_path):
    def unmasked(embedding, num_classes):
        token_ids, mask = word_inputs(9)
        x = keras.layers.Flatten()(embedding(token_ids))
        return keras.Model([token_ids, mask], classify(x, num_classes, 0.1))

    assert_exports(built(unmasked), tmp_path, fixed_length=9)


class Unregistered(keras.layers.Layer):
    def call(self, x):
        return ops.sin(x)


class Unsaveable(Unregistered):
    def get_config(self):
        raise NotImplementedError("no configuration")


class Unexportable(keras.layers.Layer):
    def call(self, x):
        import tensorflow as tf

        return tf.math.lgamma(tf.abs(x) + 1)


def test_own_layers_load_and_predict_without_keras_or_their_code(tmp_path):
    model = built(averaging, middle=[Unregistered(), keras.layers.Lambda(lambda x: x * 2)])
    loaded = assert_exports(model, tmp_path)
    with pytest.raises(KerasentiError, match="without running code"):
        keras_model(loaded)
    script = (
        "import pathlib, sys, numpy; from kerasenti.training.network_files import open_network\n"
        "from kerasenti.runtime.batches import Sequences\n"
        "network = open_network(pathlib.Path(sys.argv[1]))\n"
        "print(network.probabilities(Sequences.of([numpy.array([3])]))[0, 0])\n"
        "assert not {'keras', 'tensorflow', 'onnx'} & sys.modules.keys()"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path])
    assert float(printed) == pytest.approx(plain_scores(model, Sequences.of([np.array([3])]))[0, 0], abs=1e-5)


@on_tensorflow
def test_a_network_that_keras_cannot_save_keeps_its_export(tmp_path, capsys):
    assert_exports(built(averaging, middle=[Unsaveable()]), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["network.onnx"]
    assert "only its ONNX export" in capsys.readouterr().err


@on_tensorflow
def test_networks_of_one_design_share_an_export_and_others_do_not(tmp_path, monkeypatch):
    exports, export = [], onnx_graph._export
    monkeypatch.setattr(onnx_graph, "_graphs", {})
    monkeypatch.setattr(onnx_graph, "_export", lambda model: exports.append(model) or export(model))
    for vocab_size, activation, count in [(30, "relu", 1), (50, "relu", 1), (30, "tanh", 2)]:
        assert_exports(
            built(averaging, vocab_size=vocab_size, middle=[keras.layers.Dense(3, activation)]), tmp_path
        )
        assert len(exports) == count
    assert onnx_graph._design(built(averaging, middle=[Unregistered()])) is None
    first, second, third = (onnx_graph._design(built(networks.build_slcabg, k=k)) for k in (2, 2, 3))
    assert first == second != third


def test_large_weights_are_stored_once_and_any_onnx_program_finds_them(tmp_path):
    model = built(averaging, vocab_size=40_000)
    loaded = assert_exports(model, tmp_path)
    assert (tmp_path / "network.onnx").stat().st_size < 40_000 * 8
    ids, mask = Sequences.of(ROWS).pad(np.arange(5))
    session = onnxruntime.InferenceSession(tmp_path / "network.onnx")
    (scores,) = session.run(["probabilities"], {"token_ids": ids, "padding_mask": mask})
    np.testing.assert_allclose(scores, plain_scores(model, Sequences.of(ROWS)), atol=1e-5)
    np.testing.assert_array_equal(keras_model(loaded).get_weights()[0], model.get_weights()[0])


def test_saving_again_stores_changed_weights(tmp_path):
    network, data = KerasNetwork(built(averaging)), Sequences.of(ROWS)
    network.save(tmp_path)
    network.model.get_layer("probabilities").bias.assign([3.0])
    network.save(tmp_path)
    np.testing.assert_allclose(
        open_network(tmp_path).probabilities(data), network.probabilities(data), atol=1e-5
    )


def graph_giving(tensor, place):
    make = onnx.helper

    def graph(node, initializers=()):
        output = make.make_tensor_value_info(node.output[0], onnx.TensorProto.FLOAT, (1, 2))
        return make.make_graph([node], "graph", [], [output], initializers)

    inner = graph(make.make_node("Identity", ["w"], ["inner"]), [tensor])
    graphs = {
        "initializer": graph(make.make_node("Identity", ["w"], ["probabilities"]), [tensor]),
        "constant": graph(make.make_node("Constant", [], ["probabilities"], value=tensor)),
        "subgraph": graph(
            make.make_node("If", ["yes"], ["probabilities"], then_branch=inner, else_branch=inner),
            [onnx.numpy_helper.from_array(np.array(True), "yes")],
        ),
    }
    model = make.make_model(graphs[place], opset_imports=[make.make_opsetid("", 15)], ir_version=8)
    return model.SerializeToString()


@pytest.mark.parametrize("with_archive", [True, False])
@pytest.mark.parametrize("place", ["initializer", "constant", "subgraph"])
@pytest.mark.parametrize("location", ["outside", "../outside", "{folder}/outside"])
def test_a_graph_cannot_read_other_files(location, place, with_archive, tmp_path, monkeypatch):
    weights, checkpoint = np.array([[0.25, 0.75]], "float32"), tmp_path / "checkpoint"
    (tmp_path / "outside").write_bytes(weights.tobytes())
    checkpoint.mkdir()
    monkeypatch.chdir(checkpoint if ".." in location else tmp_path)
    if with_archive:
        (checkpoint / "network.keras").write_bytes(bytes(8))

    def probabilities(tensor):
        (checkpoint / "network.onnx").write_bytes(graph_giving(tensor, place))
        return open_network(checkpoint).probabilities(Sequences.of(ROWS[:1]))

    # The graph runs when it holds its weights, so only the outside file explains the refusal below.
    tensor = onnx.numpy_helper.from_array(weights, "w")
    np.testing.assert_array_equal(probabilities(tensor), weights)

    onnx.external_data_helper.set_external_data(tensor, location.format(folder=tmp_path))
    tensor.ClearField("raw_data")
    with pytest.raises(KerasentiError, match=r"cannot open network\.onnx"):
        probabilities(tensor)


inherited = {}


def score(network):
    return inherited.get(network, network).probabilities(Sequences.of(ROWS))


def in_forked_pool(networks):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map_async(score, networks).get(timeout=240)


needs_fork = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="Needs fork")


@needs_fork
def test_a_network_works_in_threads_and_in_a_forked_pool(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr("kerasenti.runtime.onnx_network._BATCH_ROWS", 2)
    fitted = KerasNetwork(built(averaging))
    with ThreadPoolExecutor(3) as pool:
        expected, *results = pool.map(score, [fitted] * 3)
    monkeypatch.setitem(inherited, "fitted", fitted)
    results += in_forked_pool(["fitted", fitted])
    monkeypatch.setitem(inherited, "loaded", pickle.loads(pickle.dumps(fitted)))
    results += [score("loaded"), *in_forked_pool(["loaded"])]
    for result in results:
        np.testing.assert_allclose(result, expected, atol=1e-5)


@pytest.mark.slow
@needs_fork
@on_tensorflow
def test_a_network_that_cannot_be_exported_says_so_and_predicts_with_keras(tmp_path, capsys):
    network = KerasNetwork(built(averaging, middle=[Unexportable()]))
    network.save(tmp_path)
    message = capsys.readouterr().err
    assert "cannot be exported" in message
    assert "register_keras_serializable" in message
    with keras.saving.custom_object_scope({"Unexportable": Unexportable}):
        loaded = open_network(tmp_path)
    results = [score(loaded), score(pickle.loads(pickle.dumps(network)))]
    del loaded
    for result in results + in_forked_pool([network]):
        np.testing.assert_allclose(result, score(network), atol=1e-5)

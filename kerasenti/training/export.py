"""Exports a trained Keras network for ONNX Runtime, and checks that both give the same scores."""

import warnings
import zlib
from typing import TYPE_CHECKING

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, keras
from kerasenti.layers import BertEmbedding, WordEmbedding
from kerasenti.layers.graphs import has_graph
from kerasenti.networks.inference import as_classes, as_inputs
from kerasenti.runtime.batches import Sequences
from kerasenti.runtime.network_outputs import INPUTS, PROBABILITIES
from kerasenti.runtime.onnx_network import GRAPH_FILE, KERAS_FILE, OnnxNetwork
from kerasenti.training.keras_archive import KerasArchive
from kerasenti.training.new_process import in_new_process

if TYPE_CHECKING:
    import onnx

TOLERANCE = 1e-4

_Trial = tuple[list[np.ndarray], np.ndarray]  # A batch, and Keras's scores for it.

_INT8_TOLERANCE = 0.2  # It only catches a BERT that rounding ruins, which then stays float32.
_SHARED_BYTES = 1_000_000  # A weight this large is stored only in the Keras file.
_TRIAL_LENGTHS = ((1,), (2, 5, 3), (23, 12))


def export(
    model: keras.Model, archive: KerasArchive | None, fixed_length: int | None, int8: bool = False
) -> OnnxNetwork:
    """The model for ONNX Runtime. Raises an error, of any type, if it cannot be exported or scores otherwise.

    Args:
        model: The network, in its plain form.
        archive: Its `.keras` file, if Keras can save it.
        fixed_length: The length to which all rows are padded, if the network needs that.
        int8: Whether BERT's Dense layers may multiply 8-bit integers.
    """
    if not ON_TENSORFLOW:  # On JAX, Keras's export would need a further package, jax2onnx.
        if archive is None:
            raise ValueError("on JAX, only a network that Keras can save is exported")
        return in_new_process(export_archive, archive, fixed_length, int8, backend="tensorflow")
    from kerasenti.training.onnx_graph import weight_name
    from kerasenti.training.onnx_int8 import int8_kernels, quantised

    def network(graph: "onnx.ModelProto") -> OnnxNetwork:
        """A new one each time, since a network that has run holds a session."""
        return OnnxNetwork(
            {GRAPH_FILE: graph.SerializeToString()} | ({KERAS_FILE: archive.contents} if archive else {})
        )

    graph, trials = _graph_with_weights(model, archive), _trials(model, fixed_length)
    if not _agrees(network(graph), trials, TOLERANCE):
        raise ValueError("its scores in ONNX Runtime differ from those in Keras")
    if int8 and (kernels := set(map(id, int8_kernels(model)))):
        names = {weight_name(number) for number, weight in enumerate(model.weights) if id(weight) in kernels}
        rounded = quantised(graph, names)
        if _agrees(network(rounded), trials, _INT8_TOLERANCE):
            return network(rounded)
    return network(graph)


def export_archive(archive: KerasArchive, fixed_length: int | None, int8: bool = False) -> OnnxNetwork:
    """`export` of the model in a `.keras` file."""
    return export(archive(), archive, fixed_length, int8)


def _graph_with_weights(model: keras.Model, archive: KerasArchive | None) -> "onnx.ModelProto":
    import onnx

    from kerasenti.training.onnx_graph import design_graph, weight_name

    design = design_graph(model)
    inputs = [spec for spec in design.graph.input if spec.name in INPUTS]
    del design.graph.input[:]
    design.graph.input.extend(inputs)
    offsets = archive.weight_offsets(_SHARED_BYTES) if archive else {}
    for number, weight in enumerate(model.weights):
        tensor = onnx.numpy_helper.from_array(np.asarray(weight.numpy()), weight_name(number))
        data = tensor.raw_data
        offset = offsets.get((len(data), zlib.crc32(data)))
        if archive and offset is not None and archive.contents.startswith(data, offset):
            onnx.external_data_helper.set_external_data(tensor, KERAS_FILE, offset, len(data))
            tensor.ClearField("raw_data")
        design.graph.initializer.append(tensor)
    return design


def _trials(model: keras.Model, fixed_length: int | None) -> list[_Trial]:
    """Batches of several shapes, since an export may fix a shape silently."""
    rng, vocab_size = np.random.default_rng(0), _vocab_size(model) or 2
    fixed_length, trials = fixed_length or model.inputs[0].shape[1], []
    for lengths in _TRIAL_LENGTHS:
        rows = [rng.integers(1, vocab_size, length)[:fixed_length] for length in lengths]
        batch = Sequences.of(rows, fixed_length).pad(np.arange(len(rows)))
        with warnings.catch_warnings(action="ignore"):  # Keras warns about a softmax over one step.
            trials.append((batch, as_classes(np.asarray(model(as_inputs(model, batch), training=False)))))
    return trials


def _agrees(network: OnnxNetwork, trials: list[_Trial], tolerance: float) -> bool:
    for batch, expected in trials:
        found = network.run(batch, [PROBABILITIES])[PROBABILITIES]
        if found.shape != expected.shape or not np.allclose(found, expected, rtol=0, atol=tolerance):
            return False
    return True


def _vocab_size(model: keras.Model) -> int | None:
    for layer in model.layers:
        if isinstance(layer, WordEmbedding):
            return layer.vocab_size
        if isinstance(layer, BertEmbedding):
            return layer.tokens.shape[0]
        if has_graph(layer) and (size := _vocab_size(layer)):
            return size
    return None

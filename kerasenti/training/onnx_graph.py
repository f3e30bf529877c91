"""A network's design as an ONNX graph, by Keras's own export.

The weights are inputs of the graph. The export then never copies BERT's 400 MB, and networks of one design
share a graph, which saves seconds for each.
"""

import json
import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx

from kerasenti.backend import Tensor, keras, ops
from kerasenti.layers.fast import accelerated_for_onnx
from kerasenti.layers.fast.onnx_recurrent import onnx_operation
from kerasenti.layers.probes import with_attention
from kerasenti.runtime.network_outputs import INPUTS, PROBABILITIES

_KEPT_GRAPHS = 32
_graphs: dict[str, bytes] = {}


def weight_name(number: int) -> str:
    """The graph's name for `model.weights[number]`."""
    return f"weight_{number}"


def design_graph(model: keras.Model) -> onnx.ModelProto:
    """A graph from the inputs and the weights of `model` to the outputs of `with_attention(model)`."""
    design = _design(model)
    graph = _graphs.pop(design, None) if design else None
    graph = graph or _export(model)
    if design:
        _graphs[design] = graph  # The most recently used is last.
        if len(_graphs) > _KEPT_GRAPHS:
            del _graphs[next(iter(_graphs))]
    return onnx.load_from_string(graph)


class _WeightsAsInputs(keras.Model):
    def __init__(self, function: Callable[[list[Tensor]], dict[str, Tensor]]) -> None:
        super().__init__(name="network")
        self.function = function
        self.built = True

    def call(self, inputs: list[Tensor]) -> dict[str, Tensor]:
        return self.function(inputs)


def _export(model: keras.Model) -> bytes:
    probed, count = with_attention(accelerated_for_onnx(model)), len(model.inputs)

    def forward(tensors: list[Tensor]) -> dict[str, Tensor]:
        inputs = keras.tree.pack_sequence_as(probed.input, tensors[:count])
        with keras.StatelessScope(list(zip(model.weights, tensors[count:], strict=True))):
            outputs = probed(inputs, training=False)
        scores = ops.cast(outputs[PROBABILITIES], "float32")
        if model.outputs[0].shape[-1] == 1:  # One sigmoid unit stands for two classes.
            scores = ops.concatenate([1 - scores, scores], axis=-1)
        return {**outputs, PROBABILITIES: scores}

    named = [
        *zip(INPUTS, model.inputs, strict=False),
        *((weight_name(number), weight) for number, weight in enumerate(model.weights)),
    ]
    signature = [keras.InputSpec(dtype=x.dtype, shape=tuple(x.shape), name=name) for name, x in named]
    with tempfile.TemporaryDirectory() as folder, _quiet():
        path = Path(folder, "design.onnx")
        _WeightsAsInputs(forward).export(str(path), "onnx", verbose=False, input_signature=[signature])
        exported = onnx.load_from_string(path.read_bytes())
    _replace_erfc(exported.graph)
    _replace_markers(exported.graph)
    _replace_flat_gathers(exported)
    return exported.SerializeToString()


def _replace_markers(graph: onnx.GraphProto) -> None:
    """Put ONNX's recurrent operations where `OnnxRecurrent` left its markers."""
    for node in graph.node:
        if node.op_type == "PyFuncStateless" and (found := onnx_operation(node.name)):
            operation, attributes = found
            node.CopyFrom(onnx.helper.make_node(operation, node.input, node.output, node.name, **attributes))


def _replace_flat_gathers(exported: onnx.ModelProto) -> None:
    """On two vectors, GatherElements does the same as Gather, and is faster in ONNX Runtime."""
    inferred = onnx.shape_inference.infer_shapes(exported).graph.value_info
    vectors = {value.name for value in inferred if len(value.type.tensor_type.shape.dim) == 1}
    for node in exported.graph.node:
        if node.op_type == "Gather" and vectors.issuperset(node.input):
            node.op_type = "GatherElements"


def _replace_erfc(graph: onnx.GraphProto) -> None:
    """TensorFlow's GELU uses erfc, which ONNX lacks. It is 1 - erf."""
    make, nodes = onnx.helper.make_node, []
    for node in graph.node:
        if node.op_type == "Erfc":
            erf, one = f"{node.name}/erf", f"{node.name}/one"
            nodes.append(make("Erf", node.input, [erf]))
            nodes.append(make("Constant", [], [one], value_float=1.0))
            nodes.append(make("Sub", [one, erf], node.output))
        else:
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


@contextmanager
def _quiet() -> Iterator[None]:
    """The converter logs a traceback for each operation that it lacks. The caller reports a failure once."""
    logger = logging.getLogger("tf2onnx")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _design(model: keras.Model) -> str | None:
    """The model's configuration, without what does not change its graph: names and the vocabulary's size.

    None if the model has a user's own code, since a configuration does not say what that computes.
    """
    names: dict[str, int] = {}

    def numbered(name: str) -> int:
        return names.setdefault(name, len(names))

    def reduced(config: dict[str, Any]) -> dict[str, Any]:
        package = (config.get("module", "keras") or "").partition(".")[0]
        if package not in ("keras", "kerasenti") or config.get("class_name") == "Lambda":
            raise LookupError(package)
        for key in ("vocab_size", "shared_object_id", "compile_config"):
            config.pop(key, None)
        if isinstance(config.get("name"), str):
            config["name"] = numbered(config["name"])
        for key in ("keras_history", "input_layers", "output_layers"):
            config[key] = keras.tree.map_structure(
                lambda part: numbered(part) if isinstance(part, str) else part, config.get(key)
            )
        return config

    try:
        with warnings.catch_warnings(action="ignore"):
            return json.dumps(json.loads(model.to_json(), object_hook=reduced))
    except LookupError, NotImplementedError, TypeError, ValueError:
        return None

"""Rewrites an exported network so that BERT's Dense layers multiply 8-bit integers.

Each token gets a scale of its own. ONNX Runtime's dynamic quantisation has one scale for a whole batch, which
would make a review's score depend on the other reviews.
"""

from collections.abc import Collection, Iterator

import numpy as np
import onnx

from kerasenti.backend import keras
from kerasenti.layers import TransformerBlock
from kerasenti.layers.graphs import has_graph
from kerasenti.runtime.onnx_network import INT8

_NARROWEST = 256  # A narrower block would lose more digits, and gain little time.
_LARGEST = 127
_CONSTANTS = {
    "int8/step": np.float32(1 / _LARGEST),
    "int8/tiny": np.float32(1e-12),
    "int8/signed_zero": np.int8(0),
    "int8/unsigned_zero": np.uint8(128),  # Processors multiply an unsigned byte by a signed one.
}


def int8_kernels(model: keras.Model) -> Iterator[keras.Variable]:
    """The kernels of the Dense layers in the model's transformer blocks."""
    for layer in model.layers:
        if has_graph(layer):
            yield from int8_kernels(layer)
        elif type(layer) is TransformerBlock and layer.width >= _NARROWEST:
            yield from (weight for weight in layer.weights if len(weight.shape) == 2)


def quantised(exported: onnx.ModelProto, kernels: Collection[str]) -> onnx.ModelProto:
    """A copy of the graph, with int8 products by the weights that `kernels` names.

    The stored weights stay float32. ONNX Runtime rounds them once, as it opens the graph.
    """
    result = onnx.ModelProto()
    result.CopyFrom(exported)
    del result.graph.node[:]
    for node in exported.graph.node:
        if node.op_type == "MatMul" and node.input[1] in kernels:
            result.graph.node.extend(_int8_product(*node.input, *node.output))
        else:
            result.graph.node.append(node)
    for name, value in _CONSTANTS.items():
        result.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    result.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.helper.set_model_props(result, {"precision": INT8})
    return result


def _int8_product(tokens: str, kernel: str, product: str) -> list[onnx.NodeProto]:
    """Nodes for `product = tokens @ kernel`."""
    nodes: list[onnx.NodeProto] = []

    def add(operation: str, *inputs: str, **attributes: object) -> str:
        output = f"{product}/int8_{len(nodes)}"
        nodes.append(onnx.helper.make_node(operation, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def rounded(matrix: str, zero: str, **along: object) -> tuple[str, str]:
        """The matrix as bytes, and the largest magnitude in each row or column."""
        largest = add("Add", add("ReduceMax", add("Abs", matrix), **along), "int8/tiny")
        return add("QuantizeLinear", add("Div", matrix, largest), "int8/step", zero), largest

    left, by_token = rounded(tokens, "int8/unsigned_zero", axes=[1])
    right, by_column = rounded(kernel, "int8/signed_zero", axes=[0], keepdims=0)
    scales = "int8/step", add("Mul", by_column, "int8/step")
    scaled = add("MatMulIntegerToFloat", left, right, *scales, "int8/unsigned_zero", domain="com.microsoft")
    return [*nodes, onnx.helper.make_node("Mul", [scaled, by_token], [product])]

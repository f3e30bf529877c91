"""Writes the trained network as an ONNX graph, with its word vectors in 8 bits."""

import numpy as np
import onnx
from torch import nn

from kerasenti.general.network import Network
from kerasenti.runtime.onnx_network import GRAPH_FILE, OnnxNetwork

# The LSTM is given each review's length, so padding changes no score. Time is the first axis throughout.
_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
general (int32[reviews, words] token_ids, bool[reviews, words] padding_mask)
    => (float[reviews, 3] probabilities, float[reviews, words, 1] attention)
<int64[1] first = {0}, int64[1] second = {1}, int64[1] third = {2}, int64[3] merged = {0, 0, -1},
 float zero = {0.0}, float far_below = {-10000.0}>
{
    ids = Transpose(token_ids)
    codes = Gather(word_codes, ids)
    scales = Gather(word_scales, ids)
    unscaled = Cast<to = 1>(codes)
    vectors = Mul(unscaled, scales)

    ones = Cast<to = 6>(padding_mask)
    lengths = ReduceSum<keepdims = 0>(ones, second)
    by_direction = LSTM<direction = "bidirectional", hidden_size = UNITS>(vectors, W, R, B, lengths)
    by_review = Transpose<perm = [0, 2, 1, 3]>(by_direction)
    states = Reshape(by_review, merged)

    mask = Transpose(padding_mask)
    flat_padding = Where(mask, zero, far_below)
    padding = Unsqueeze(flat_padding, third)
    scores = MatMul(states, attention_kernel)
    masked_scores = Add(scores, padding)
    weights = Softmax<axis = 0>(masked_scores)
    weighted = Mul(states, weights)
    attended = ReduceSum<keepdims = 0>(weighted, first)
    masked_states = Add(states, padding)
    largest = ReduceMax<axes = [0], keepdims = 0>(masked_states)

    pooled = Concat<axis = 1>(attended, largest)
    logits = Gemm<transB = 1>(pooled, output_kernel, output_bias)
    probabilities = Softmax<axis = 1>(logits)
    attention = Transpose<perm = [1, 0, 2]>(weights)
}
"""


def exported(network: Network) -> OnnxNetwork:
    table = network.word_table()
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-9) / 127
    lstm = network.lstm
    arrays = {
        "word_codes": np.round(table / scales).astype(np.int8),
        "word_scales": scales,
        "W": _gates(lstm, "weight_ih"),
        "R": _gates(lstm, "weight_hh"),
        "B": np.concatenate([_gates(lstm, "bias_ih"), _gates(lstm, "bias_hh")], axis=1),
        "attention_kernel": network.attention.weight.detach().numpy().T,
        "output_kernel": network.output.weight.detach().numpy(),
        "output_bias": network.output.bias.detach().numpy(),
    }
    model = onnx.parser.parse_model(_GRAPH.replace("UNITS", str(lstm.hidden_size)))
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in arrays.items()
    )
    onnx.checker.check_model(model)
    return OnnxNetwork({GRAPH_FILE: model.SerializeToString()})


def _gates(lstm: nn.LSTM, name: str) -> np.ndarray:
    """Both directions' weights, with the gates in ONNX's order."""
    directions = []
    for suffix in ("_l0", "_l0_reverse"):
        input_gate, forget, cell, output = np.split(getattr(lstm, name + suffix).detach().numpy(), 4)
        directions.append(np.concatenate([input_gate, output, forget, cell]))
    return np.stack(directions)

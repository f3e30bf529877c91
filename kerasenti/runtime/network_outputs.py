"""The inputs and outputs of a network that can be explained, whether ONNX Runtime or Keras runs it."""

from collections.abc import Mapping

import numpy as np

INPUTS = ("token_ids", "padding_mask")  # Both (reviews, words). Some networks take no mask.
PROBABILITIES = "probabilities"  # (reviews, classes), or (reviews, dimensions, classes)
ATTENTION = "attention"  # (reviews, steps, contexts), if the network has attention
KEPT_STEPS = "kept_steps"  # (reviews, steps, filters): each step's tokens, if k-max pooling comes before it


def token_attention(outputs: Mapping[str, np.ndarray], length: int, padded_length: int) -> np.ndarray | None:
    """The attention on each of the first review's `length` tokens, or None if it is not over tokens.

    After k-max pooling, a step's attention is shared among the tokens that its filters kept.
    """
    if ATTENTION not in outputs:
        return None
    weights = np.asarray(outputs[ATTENTION])[0, :, 0]
    if KEPT_STEPS in outputs:
        kept = np.asarray(outputs[KEPT_STEPS])[0]
        if len(kept) != len(weights):
            return None
        shares = np.broadcast_to(weights[:, None] / kept.shape[1], kept.shape)
        return np.bincount(kept.ravel(), shares.ravel(), minlength=length)[:length]
    return weights[:length] if len(weights) == padded_length else None

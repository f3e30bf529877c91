"""The tuned twins of the plain layers, and `accelerated`, which puts them into a model."""

from kerasenti.layers.fast.precision import has_bfloat16
from kerasenti.layers.fast.swap import accelerated, accelerated_for_onnx

__all__ = ["accelerated", "accelerated_for_onnx", "has_bfloat16"]

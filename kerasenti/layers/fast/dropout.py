"""Dropout of whole features, in one pass over the sequence."""

from kerasenti.backend import Tensor, ops
from kerasenti.layers.fast.twin import Twin


class FastFeatureDropout(Twin):
    """The twin of `SpatialDropout1D`. It drops features from one step of ones, and multiplies by that."""

    def call(self, inputs: Tensor, mask: Tensor = None, training: bool = False) -> Tensor:
        return inputs * self.plain(ops.ones_like(inputs[:, :1]), training=True) if training else inputs

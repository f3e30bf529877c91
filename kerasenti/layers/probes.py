"""Makes a network's attention one of its outputs."""

from typing import Any

from kerasenti.backend import Tensor, explicit_masks, keras
from kerasenti.layers.attention import AttentionPooling
from kerasenti.layers.fast.pooling import FlatKMaxPooling
from kerasenti.layers.graphs import fresh_inputs, has_graph, replay
from kerasenti.layers.pooling import KMaxPooling
from kerasenti.runtime.network_outputs import ATTENTION, KEPT_STEPS, PROBABILITIES


class Probe(keras.layers.Layer):
    """Gives a layer's output, and what the layer chose on the way: attention weights or kept steps."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer
        self.built = True

    def call(self, inputs: Tensor, mask: Tensor = None) -> tuple[Tensor, Tensor]:
        if type(self.layer) is AttentionPooling:
            weights = self.layer.attention(inputs, mask)
            return self.layer.weighted_sum(inputs, weights), weights
        positions = self.layer.positions(inputs, mask)
        return self.layer.keep(inputs, positions, mask), positions

    def compute_mask(self, inputs: Tensor, previous_mask: Tensor) -> list[Tensor]:
        return [self.layer.compute_mask(inputs, previous_mask), None]

    def compute_output_spec(self, inputs: Tensor, mask: Tensor = None) -> tuple[Tensor, Tensor]:
        dtype = self.compute_dtype if type(self.layer) is AttentionPooling else "int32"
        chosen = keras.KerasTensor((None, None, None), dtype)
        return self.layer.compute_output_spec(inputs, mask=mask), chosen


def with_attention(model: keras.Model) -> keras.Model:
    """`model` with a dict of outputs: its probabilities and, if it has attention, what that attends to.

    `runtime.network_outputs` describes the outputs. Of several attention layers, the last is taken.
    """
    found: dict[str, Tensor] = {}
    kept: dict[str, Tensor] = {}

    def call(layer: Any, *args: Any, **kwargs: Any) -> Any:
        if has_graph(layer) and len(layer.outputs) == 1 and _has_attention(layer):
            found.update(with_attention(layer)(*args, **kwargs))
            return found.pop(PROBABILITIES)
        if type(layer) in (KMaxPooling, FlatKMaxPooling):
            outputs, kept[KEPT_STEPS] = Probe(layer)(*args, **kwargs)
            return outputs
        if type(layer) is AttentionPooling:
            outputs, found[ATTENTION] = Probe(layer)(*args, **kwargs)
            found.update(kept)
            return outputs
        return layer(*args, **kwargs)

    probed = replay(model, fresh_inputs(model), call)
    with explicit_masks():
        return keras.Model(probed.input, {PROBABILITIES: probed.outputs[0], **found}, name=model.name)


def _has_attention(model: keras.Model) -> bool:
    return any(
        type(layer) is AttentionPooling or (has_graph(layer) and _has_attention(layer))
        for layer in model.layers
    )

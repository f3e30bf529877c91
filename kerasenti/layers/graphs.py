"""Rebuilds a Functional model from the same layers, with some of their calls changed."""

from collections.abc import Callable
from typing import Any

from kerasenti.backend import Tensor, explicit_masks, keras


def has_graph(layer: Any) -> bool:
    """Whether `layer` is a model of the Functional API, or a built `Sequential`."""
    return isinstance(layer, keras.Model) and bool(getattr(layer, "inputs", None))


def fresh_inputs(model: keras.Model) -> list[Tensor]:
    """New symbolic inputs, like those of `model`."""
    return [keras.Input(batch_shape=x.shape, dtype=x.dtype, name=x.name) for x in model.inputs]


def replay(model: keras.Model, inputs: list[Tensor], call: Callable[..., Any]) -> keras.Model:
    """`model` on the symbolic `inputs`, with `call(layer, *args, **kwargs)` in place of each layer's call."""
    sequential = isinstance(model, keras.Sequential)
    ends = (model.inputs[0], model.outputs[0]) if sequential else (model.input, model.output)
    with explicit_masks():
        # A bare copy of the graph, since `clone_model` would also copy a model's class and optimizer.
        graph = keras.Model(*ends, name=model.name)
        return keras.models.clone_model(
            graph,
            keras.tree.pack_sequence_as(ends[0], inputs),
            clone_function=lambda layer: layer,
            call_function=call,
        )

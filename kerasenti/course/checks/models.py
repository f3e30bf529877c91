"""Tools for checking a student's Keras layers and networks.

A network is checked by giving it random weights, then applying its own layers in the right order.
"""

from typing import Any

import numpy as np

from kerasenti.backend import keras
from kerasenti.course.checks.tools import Random, compare, padding_mask, require


def tensor(array: np.ndarray) -> Any:
    return keras.ops.convert_to_tensor(array.astype("float32") if array.dtype.kind == "f" else array)


def padded_ids(rng: Random, vocab_size: int, steps: int = 7) -> np.ndarray:
    """The token ids of four reviews, three of them padded."""
    return (rng.integers(1, vocab_size, (4, steps)) * padding_mask(rng, 4, steps)).astype("int32")


def randomise(layer: Any, rng: Random) -> None:
    """New weights are tiny or zero, which would hide mistakes."""
    for weight in layer.trainable_weights:
        weight.assign(rng.normal(0, 0.6, weight.shape))


def built_model(model: Any, rng: Random) -> Any:
    require(isinstance(model, keras.Model), "Return a keras.Model.", "函数应返回一个 keras.Model。")
    randomise(model, rng)
    return model


def layers_of(model: Any, kind: type, count: int) -> list[Any]:
    """The model's layers of one class, of which it must have `count`."""
    found = [layer for layer in model.layers if isinstance(layer, kind)]
    require(
        len(found) == count,
        f"The network should have {count} {kind.__name__} layer(s), and has {len(found)}.",
        f"网络应有 {count} 个 {kind.__name__} 层，现在有 {len(found)} 个。",
    )
    return found


def require_setting(what: str, received: Any, expected: Any) -> None:
    require(
        received == expected,
        f"{what} should be {expected}, and is {received}.",
        f"{what} 应为 {expected}，现在是 {received}。",
    )


def require_dense(layer: Any, units: int, activation: str) -> None:
    require_setting("Dense: units, activation", (layer.units, layer.activation.__name__), (units, activation))


def require_bidirectional(model: Any, kind: type, units: int) -> Any:
    """The model's one `Bidirectional` layer, which must return every step."""
    (layer,) = layers_of(model, keras.layers.Bidirectional, 1)
    cell = layer.forward_layer
    received = type(cell).__name__, cell.units, cell.return_sequences
    require_setting("Bidirectional: layer, units, return_sequences", received, (kind.__name__, units, True))
    return layer


def expect_output(layer: Any, inputs: list[np.ndarray], expected: Any) -> None:
    """Require that a layer, called with these arguments, gives `expected`."""
    compare(layer(*map(tensor, inputs)), np.asarray(expected), inputs)


def expect_prediction(model: Any, inputs: list[np.ndarray], expected: Any) -> None:
    tensors = list(map(tensor, inputs))
    compare(model(tensors if len(tensors) > 1 else tensors[0]), np.asarray(expected), inputs)


def require_symbolic(layer: Any, features: int, steps: int | None = None) -> None:
    """A layer that is written in NumPy gives the right numbers, but no network can train it."""
    try:
        layer(keras.Input((steps, features)), keras.Input((steps,), dtype="bool"))
    except Exception:
        require(
            False,
            "The numbers are right, but the layer fails inside a network. Use `ops`, and no NumPy or loops.",
            "数值正确，但这一层放进网络后无法运行。请只用 ops 中的函数，不要用 NumPy 或循环。",
        )

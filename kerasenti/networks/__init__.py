"""The networks, as functions that build Keras models, and the blocks that they are made of.

A word network's builder takes `(embedding, num_classes, **settings)` and returns a model from
`[token_ids, padding_mask]` to probabilities. A BERT network's takes `encoder` in place of `embedding`.

To add a network, add a file to this folder. Its function `build_cnn_attention` becomes the model
`cnn-attention`, the keywords with defaults become the model's settings, and `kerasenti models` prints the
first line of the docstring.
"""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache

from kerasenti.networks.blocks import attend, classify, convolve_words, drop_features, recur, word_inputs
from kerasenti.networks.dimensions import dimension_aware
from kerasenti.networks.lazy import Model

Builder = Callable[..., Model]


@cache
def builders() -> dict[str, Builder]:
    """Each network's builder, by model name. Keras is not imported until a builder is called."""
    found = {}
    for file in pkgutil.iter_modules(__path__):
        if file.name == "inference":
            continue
        module = importlib.import_module(f"{__name__}.{file.name}")
        for name, function in vars(module).items():
            if name.startswith("build_"):
                found[name.removeprefix("build_").replace("_", "-")] = function
    return dict(sorted(found.items()))


def __getattr__(name: str) -> Builder:
    """Lets every builder be imported from here: `from kerasenti.networks import build_slcabg`."""
    if name == "__all__":
        return __dir__()  # type: ignore[return-value]
    if name.startswith("build_"):
        for builder in builders().values():
            if builder.__name__ == name:
                return builder
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    blocks = attend, builders, classify, convolve_words, dimension_aware, drop_features, recur, word_inputs
    functions: list[Callable[..., object]] = [*blocks, *builders().values()]
    return sorted(function.__name__ for function in functions)

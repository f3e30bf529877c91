"""Keras and our layers, imported at their first use.

Importing Keras takes seconds. Builders take it from here, so that listing the models and reading their
settings does not pay for it.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any


class _LazyModule:
    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Tools such as `inspect` and `copy` probe for these.
            raise AttributeError(name)
        return getattr(resolve_name(self._path), name)


if TYPE_CHECKING:
    from keras import KerasTensor as Tensor
    from keras import Model

    from kerasenti import backend, layers
    from kerasenti.backend import keras, ops
    from kerasenti.layers import WordEmbedding
else:
    Model = Tensor = WordEmbedding = Any
    backend = _LazyModule("kerasenti.backend")
    keras = _LazyModule("kerasenti.backend:keras")
    ops = _LazyModule("kerasenti.backend:ops")
    layers = _LazyModule("kerasenti.layers")

__all__ = ["Model", "Tensor", "WordEmbedding", "backend", "keras", "layers", "ops"]

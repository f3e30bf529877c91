"""Reads a `pytorch_model.bin` from before PyTorch 1.6, which PyTorch's weights-only loader now refuses.

Many Chinese encoders were published in that format. The file is five pickles: a magic number, a version,
facts about the machine, the state_dict, and the keys of its storages. Then comes each storage, as a count
and that many numbers. The pickles may name only the few things below, so the file cannot run code.
"""

import math
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_MAGIC = pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2)
_STORAGES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "DoubleStorage": "<f8", "LongStorage": "<i8"}


class _Tensor(NamedTuple):
    """A view of a storage. The offset and the strides count numbers, not bytes."""

    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _WeightsOnly(pickle.Unpickler):
    types: dict[str, str]  # The type of each storage's numbers.

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _Tensor(*arguments[:4])
        if module == "torch" and name in _STORAGES:
            return _STORAGES[name]
        raise pickle.UnpicklingError(f"{module}.{name} is not a tensor")

    def persistent_load(self, reference: Any) -> str:
        _, number_type, key, *_ = reference
        if number_type not in _STORAGES.values():
            raise pickle.UnpicklingError("a storage has no known type")
        self.types[key] = number_type
        return key


def is_legacy(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def read(path: Path) -> dict[str, np.ndarray]:
    """The state_dict's tensors. A file that holds anything else raises an exception."""
    types: dict[str, str] = {}
    with path.open("rb") as file:

        def next_pickle() -> Any:
            unpickler = _WeightsOnly(file)
            unpickler.types = types
            return unpickler.load()

        *_, state, keys = (next_pickle() for _ in range(5))
        storages = {}
        for key in keys:
            count = int.from_bytes(file.read(8), "little")
            storages[key] = np.frombuffer(file.read(count * np.dtype(types[key]).itemsize), types[key], count)
    return {name: _array(tensor, storages[tensor.storage]) for name, tensor in state.items()}


def _array(tensor: _Tensor, numbers: np.ndarray) -> np.ndarray:
    """NumPy checks that the view lies inside the storage."""
    if math.prod(tensor.shape) > len(numbers):
        raise ValueError("a tensor is larger than its storage")
    size = numbers.itemsize
    strides = [stride * size for stride in tensor.strides]
    return np.ndarray(tensor.shape, numbers.dtype, numbers, tensor.offset * size, strides).copy()

"""A checkpoint's tensors, from safetensors or PyTorch files, whole or in shards."""

import importlib.metadata
import pickle
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kerasenti.bert import legacy_weights
from kerasenti.support import progress
from kerasenti.support.digests import file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import read_json, replacing
from kerasenti.support.paths import cache_dir

SAFETENSORS = "model.safetensors"
# The file that holds the weights, or lists their shards. The first that exists is used.
LAYOUTS = (SAFETENSORS, "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")

# Before this version, a file could run code even in PyTorch's weights-only loader (CVE-2025-32434).
_SAFE_PYTORCH = (2, 6)


def weight_files(folder: Path) -> list[Path]:
    """The folder's weights: one file, or an index and then its shards. A shard may be missing."""
    first = next((folder / name for name in LAYOUTS if (folder / name).is_file()), None)
    if first is None:
        return []
    if first.suffix != ".json":
        return [first]
    index = read_json(first, "Download it again.")
    shards = index.get("weight_map") if isinstance(index, dict) else None
    if not (isinstance(shards, dict) and shards and all(map(_is_shard_name, shards.values()))):
        raise KerasentiError(f"{first} does not list weight files that are beside it. Download it again.")
    return [first, *(folder / name for name in sorted(set(shards.values())))]


def _is_shard_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(r"\w[\w.-]*\.(safetensors|bin)", name) is not None


def require_pytorch(model: object) -> None:
    """Raise unless a PyTorch that can safely read `pytorch_model.bin` is installed."""
    try:
        version = tuple(map(int, re.findall(r"\d+", importlib.metadata.version("torch"))[:2]))
    except importlib.metadata.PackageNotFoundError:
        version = ()
    if version < _SAFE_PYTORCH:
        raise KerasentiError(
            f"{model} has its weights only as pytorch_model.bin. Reading that safely needs PyTorch 2.6 or "
            'later. Run: pip install "torch>=2.6"'
        )


class Tensors:
    """A checkpoint's tensors by name. Names have no model prefix, and gamma and beta are weight and bias.

    Args:
        files: As `weight_files` gives them.
    """

    def __init__(self, files: Sequence[Path]) -> None:
        import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16, in which some checkpoints are stored.
        from safetensors import SafetensorError, safe_open

        self._path = files[0]
        self._files = {}
        for path in (path for path in files if path.suffix != ".json"):
            try:
                file = safe_open(_converted(path) if path.suffix == ".bin" else path, framework="numpy")
            except SafetensorError as error:
                raise KerasentiError(f"{path} is damaged ({error}). Download it again.") from error
            self._files.update(dict.fromkeys(file.keys(), file))
        self.stored_names = {_plain_name(name): name for name in self._files}

    def __contains__(self, name: str) -> bool:
        return name in self.stored_names

    def __getitem__(self, name: str) -> np.ndarray:
        """The tensor as it is stored."""
        if name not in self:
            raise KerasentiError(f"{self._path} has no tensor {name}. Choose another model.")
        stored = self.stored_names[name]
        return self._files[stored].get_tensor(stored)

    def floats(self, name: str, shape: Sequence[int]) -> np.ndarray:
        """The tensor in float32. It must have the shape that the configuration gives it."""
        tensor = self[name]
        if tensor.dtype.name not in ("float16", "bfloat16", "float32", "float64"):
            raise KerasentiError(
                f"{self._path} stores {name} as {tensor.dtype}. Choose a model that is not quantised."
            )
        if tensor.shape != tuple(shape):
            raise KerasentiError(
                f"In {self._path}, {name} has the shape {tensor.shape}, but config.json gives it "
                f"{tuple(shape)}. Take both files from the same model."
            )
        return tensor.astype(np.float32, copy=False)


def _plain_name(stored: str) -> str:
    name = re.sub(r"^(bert|distilbert|roberta)\.", "", stored)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _converted(path: Path) -> Path:
    """A PyTorch file as safetensors. It is converted once, into the cache."""
    converted = cache_dir("bert") / f"{file_digest(path)}.safetensors"
    if converted.exists():
        return converted
    from safetensors.numpy import save_file

    progress.say(f"Converting {path} to safetensors.")
    try:
        arrays = legacy_weights.read(path) if legacy_weights.is_legacy(path) else _read_with_pytorch(path)
    except KerasentiError:
        raise
    except pickle.UnpicklingError as error:
        raise KerasentiError(
            f"{path} is damaged, or holds more than weights and so could run code. It was not loaded. "
            "Download it again, or choose another model."
        ) from error
    except Exception as error:  # PyTorch has no one class for a damaged file.
        raise KerasentiError(f"{path} is damaged ({type(error).__name__}). Download it again.") from error
    with replacing(converted) as scratch:
        save_file(arrays, scratch)
    return converted


def _read_with_pytorch(path: Path) -> dict[str, np.ndarray]:
    require_pytorch(path.parent)
    import torch

    state = torch.load(path, map_location="cpu", weights_only=True)
    if not isinstance(state, dict) or not all(isinstance(value, torch.Tensor) for value in state.values()):
        raise KerasentiError(f"{path} is not a model's state_dict. Save the model with save_pretrained.")
    return {
        name: (tensor.float() if tensor.is_floating_point() else tensor).detach().contiguous().numpy()
        for name, tensor in state.items()
    }

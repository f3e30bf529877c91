"""The checkpoint folder: a manifest with checksums, written whole or not at all."""

import json
import platform
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from kerasenti.runtime.predictor import write_json
from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, read_json, replacing_folder
from kerasenti.support.outputs import check_folder, check_writable, contents
from kerasenti.support.paths import CHECKPOINTS

FORMAT = 3
MANIFEST = "checkpoint.json"
# The checkpoint that ships with the package, which the name "general" stands for.
GENERAL = Path(__file__).parents[1] / "general" / "checkpoint"

_KIND = "kerasenti checkpoint"
# What a checkpoint can hold. These tell a checkpoint whose manifest is damaged from a user's own folder.
_OWN_NAMES = {
    MANIFEST,
    "words.json",
    "arrays.npz",
    "line.json",
    "members.json",
    "tokenizer.json",
    "cleaning.json",
    "seen.npy",
    "network.keras",
    "network.onnx",
}
# Each library's import name and its name on PyPI.
_LIBRARIES = {
    "kerasenti": "kerasenti",
    "keras": "keras",
    "tensorflow": "tensorflow",
    "jax": "jax",
    "onnxruntime": "onnxruntime",
    "numpy": "numpy",
    "sklearn": "scikit-learn",
    "rjieba": "rjieba",
    "jieba": "jieba",
    "opencc": "opencc",
}


def _manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest, if it can be read and matches its own checksum. One of a newer format is not checked."""
    try:
        manifest = read_json(folder / MANIFEST)
    except KerasentiError:
        return None
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
        return None
    if isinstance(manifest.get("format"), int) and manifest["format"] > FORMAT:
        raise KerasentiError(
            f"{folder} has format {manifest['format']}, from a newer kerasenti; "
            f"this one reads up to {FORMAT}. Upgrade."
        )
    is_whole = manifest.pop("checksum", None) == digest(manifest) and isinstance(manifest.get("files"), dict)
    return manifest if is_whole else None


def check_target(folder: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a place that cannot be written, or where saving would destroy anything but a checkpoint."""
    folder, own = folder.expanduser(), set()
    check_writable(folder, folder=True)
    if folder.is_dir() and (manifest := _manifest(folder)):
        own = {MANIFEST, *manifest["files"]}
    elif folder.is_dir() and _is_damaged_checkpoint(folder):
        own = {name for name in contents(folder) if Path(name).name in _OWN_NAMES}
    check_folder(folder, own, "a checkpoint", inputs)


def _is_damaged_checkpoint(folder: Path) -> bool:
    """A checkpoint.json alone, or a tokenizer.json alone, may be another program's."""
    names = set(contents(folder))
    has_model = bool(names & {"arrays.npz", "line.json", "network.keras", "network.onnx"})
    return has_model and ("words.json" in names or {MANIFEST, "tokenizer.json"} <= names)


def _versions() -> dict[str, str]:
    """Of Python, and of the libraries that were in use."""
    from importlib import metadata

    installed = {each.name.lower(): each.version for each in metadata.distributions() if each.name}
    used = (name for module, name in _LIBRARIES.items() if module in sys.modules and name in installed)
    return {"python": platform.python_version(), **{name: installed[name] for name in used}}


def save(folder: Path, description: dict[str, Any], write: Callable[[Path], None]) -> None:
    """Have `write` fill a scratch folder, and move that into place only when it is complete."""
    check_target(folder := folder.expanduser())
    with explaining("write", folder), replacing_folder(folder) as scratch:
        write(scratch)
        files = {name: file_digest(scratch / name) for name in contents(scratch)}
        manifest = {"kind": _KIND, "format": FORMAT, "versions": _versions(), **description, "files": files}
        manifest = json.loads(json.dumps(manifest, default=repr))  # The checksum is of what will be read.
        write_json(scratch / MANIFEST, {**manifest, "checksum": digest(manifest)})


def locate(name: Path) -> Path:
    """A checkpoint by its path, by its name in checkpoints/, or by the name "general"."""
    places = [name.expanduser(), CHECKPOINTS / name, *([GENERAL] if str(name) == "general" else [])]
    return next((place for place in places if (place / MANIFEST).is_file()), places[0])


def open_checked(folder: Path) -> tuple[Path, dict[str, Any]]:
    """The checkpoint's folder and manifest, once every file has matched its checksum."""
    folder = locate(folder)
    if not (folder / MANIFEST).is_file():
        raise KerasentiError(
            f"{folder} is not a checkpoint: it has no {MANIFEST}. Make one with kerasenti train."
        )
    remedy = "Copy the checkpoint again, or train it again."
    if not (manifest := _manifest(folder)):
        raise KerasentiError(f"{folder / MANIFEST} is damaged. {remedy}")
    for name, expected in manifest["files"].items():
        inside = not Path(name).anchor and ".." not in Path(name).parts
        if not inside or not (folder / name).is_file() or file_digest(folder / name) != expected:
            raise KerasentiError(f"{folder / name} is missing or damaged. {remedy}")
    return folder, manifest

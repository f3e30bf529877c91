"""The checkpoint folder: a manifest with checksums, written atomically."""

from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any

from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import replacing_folder
from kerasenti.support.paths import CHECKPOINTS
from kerasenti.training.job import read_json, write_json

FORMAT = 2
MANIFEST = "checkpoint.json"

_KIND = "kerasenti checkpoint"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = read_json(folder / MANIFEST)
    except (OSError, ValueError):
        return None
    ours = (
        isinstance(manifest, dict)
        and manifest.get("kind") == _KIND
        and isinstance(manifest.get("files"), dict)
    )
    return manifest if ours else None


def _files(folder: Path) -> Iterator[str]:
    """All that is in the folder, by relative path, less the subfolders that hold something."""
    for path in folder.rglob("*"):
        if path.name not in _LITTER and (path.is_symlink() or not path.is_dir() or not any(path.iterdir())):
            yield path.relative_to(folder).as_posix()


def check_target(folder: Path) -> None:
    """Refuse a place where saving would destroy anything but an earlier checkpoint."""
    if not (nearest := next(path for path in (folder, *folder.absolute().parents) if path.exists())).is_dir():
        raise KerasentiError(f"{nearest} is a file, and a checkpoint is a folder. Choose another place.")
    if folder.exists():
        manifest = _manifest(folder)
        own = {MANIFEST, *manifest["files"]} if manifest else set()
        if other := next((name for name in _files(folder) if name not in own), None):
            raise KerasentiError(
                f"{folder} holds {other}, which is not part of a checkpoint, so it will not be replaced. "
                "Choose a new or empty folder."
            )
        if folder.samefile(Path.cwd()):
            raise KerasentiError("A checkpoint cannot replace the working folder. Name a folder inside it.")


def save(folder: Path, description: dict[str, Any], write: Callable[[Path], None]) -> None:
    """Have `write` fill a scratch folder, and move it into place only when it is complete."""
    check_target(folder := folder.expanduser())
    with replacing_folder(folder) as scratch:
        write(scratch)
        files = {name: file_digest(scratch / name) for name in sorted(_files(scratch))}
        manifest = {"kind": _KIND, "format": FORMAT, **description, "files": files}
        write_json(scratch / MANIFEST, {**manifest, "checksum": digest(manifest)})


def _find(folder: Path) -> Path:
    folder = folder.expanduser()
    return CHECKPOINTS / folder if not folder.exists() and (CHECKPOINTS / folder).exists() else folder


def family(folder: Path) -> str | None:
    """The kind of model in a checkpoint, without checking its files."""
    return (_manifest(_find(folder)) or {}).get("family")


def open_checked(folder: Path, families: Container[str]) -> tuple[Path, dict[str, Any]]:
    """The checkpoint's folder and manifest, once every file has matched its checksum."""
    folder = _find(folder)
    if not (folder / MANIFEST).is_file():
        raise KerasentiError(
            f"{folder} is not a checkpoint: it has no {MANIFEST}. Make one with kerasenti train."
        )
    remedy = "Copy the checkpoint again, or train it again."
    manifest = _manifest(folder)
    if manifest and isinstance(manifest.get("format"), int) and manifest["format"] > FORMAT:
        raise KerasentiError(
            f"{folder} has format {manifest['format']}, from a newer kerasenti; "
            f"this one reads up to {FORMAT}. Upgrade."
        )
    if not manifest or manifest.pop("checksum", None) != digest(manifest):
        raise KerasentiError(f"{folder / MANIFEST} is damaged. {remedy}")
    if manifest["family"] not in families:
        raise KerasentiError(
            f"{folder} holds a model of another kind ({manifest['family']}). "
            "A dimension-aware one is for kerasenti aspects and evaluate."
        )
    for name, expected in manifest["files"].items():
        inside = not Path(name).anchor and ".." not in Path(name).parts
        if not inside or not (folder / name).is_file() or file_digest(folder / name) != expected:
            raise KerasentiError(f"{folder / name} is missing or damaged. {remedy}")
    return folder, manifest

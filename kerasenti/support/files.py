"""Reading users' text files, and writing files whole or not at all."""

import os
import shutil
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kerasenti.support.errors import KerasentiError

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5"]


def encoding_of(data: bytes, name: object, remedy: str = "Save it as UTF-8.") -> str:
    """Which of UTF-8, UTF-16, GB18030 and Big5 `data` is in. `name` and `remedy` are for the error."""
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    if not matches:
        raise KerasentiError(f"Cannot tell the encoding of {name}. {remedy}")
    # The commonest that fits: the library's own ranking takes many short GB18030 texts for Big5.
    fitting = {encoding for match in matches for encoding in match.could_be_from_charset}
    return next((encoding for encoding in _ENCODINGS if encoding in fitting), "utf_8")


def read_text(path: Path) -> str:
    """A small file's text, whether it was saved as UTF-8, UTF-16, GB18030 or Big5."""
    with explaining("read", path):
        data = path.read_bytes()
    return data.decode(encoding_of(data, path)).removeprefix("\ufeff")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise KerasentiError(f'{path} is not valid TOML: {error}. Words need "quotes".') from error


@contextmanager
def explaining(action: str, path: object) -> Iterator[None]:
    """Turn the system's refusal to read or write `path` into a message for the user."""
    try:
        yield
    except OSError as error:
        raise KerasentiError(
            f"Cannot {action} {path}: {error.strerror or error}. "
            "Check the path, and close the file if another program has it open."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds, and is removed if not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `folder`, and of all in it, if the block succeeds."""
    folder = folder.resolve()
    scratch, previous = (
        folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}.{end}") for end in ("part", "old")
    )
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if folder.exists():
            folder.rename(previous)
        scratch.rename(folder)
    finally:
        if previous.exists() and not folder.exists():
            previous.rename(folder)
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)


def as_typed(name: str) -> str:
    """A file's name or an argument as text.

    Under an ASCII locale, Python passes UTF-8 on as lone surrogates.
    """
    return name.encode(errors="surrogateescape").decode(errors="replace")

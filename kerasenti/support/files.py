"""Reading users' text files, and writing files whole or not at all."""

import errno
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kerasenti.support.errors import KerasentiError

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "big5"]
_MAX_DEPTH = 50
_MAX_INTEGER = 2**64
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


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
    """A TOML file's tables. Any fault in the file is a `KerasentiError`."""
    return parse_toml(read_text(path), path)


def parse_toml(text: str, name: object) -> dict[str, Any]:
    import tomllib

    try:
        return _parse(tomllib.loads, text, name)
    except tomllib.TOMLDecodeError as error:
        raise KerasentiError(f'{name} is not valid TOML: {error}. Words need "quotes".') from error


def read_json(path: Path, remedy: str = "Restore it from a copy, or make it again.") -> Any:
    """A JSON file's value. Any fault in the file is a `KerasentiError` that ends with `remedy`."""
    with explaining("read", path):
        data = path.read_bytes()
    try:
        return _parse(json.loads, data, path, remedy)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise KerasentiError(f"{path} is damaged: it is not valid JSON ({error}). {remedy}") from error


def _parse(
    loads: Callable[[Any], Any], source: str | bytes, name: object, remedy: str = "Correct it."
) -> Any:
    """Parse, and refuse the values that would overflow the stack or a number later on."""
    too_deep = KerasentiError(f"{name} is nested more than {_MAX_DEPTH} levels deep. {remedy}")
    too_large = KerasentiError(f"{name} holds an integer that is too large (over 64 bits). {remedy}")
    try:
        parsed = loads(source)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        if type(error) is ValueError:  # Python's own limit on digits. Faults of syntax are subclasses.
            raise too_large from None
        raise
    level = [parsed]
    for _ in range(_MAX_DEPTH + 1):
        deeper: list[Any] = []
        for value in level:
            kind = type(value)
            if kind is dict:
                deeper.extend(value.values())
            elif kind is list:
                deeper.extend(value)
            elif kind is int and abs(value) >= _MAX_INTEGER:
                raise too_large
        if not deeper:
            return parsed
        level = deeper
    raise too_deep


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


def _scratch_name(ending: str = "") -> str:
    return f".kerasenti-{os.urandom(8).hex()}.part{ending}"


def is_litter(path: Path) -> bool:
    """Whether `path` was left by the operating system, or is the scratch file of a run that was killed."""
    return path.name in _LITTER or path.match(".kerasenti-*.part*")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds, and is removed if not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(_scratch_name(path.suffix))
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        try:
            scratch.replace(path)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            shutil.copyfile(scratch, path)  # The file is a mount point, as in a container.
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder whose contents take the place of all in `folder`, if the block succeeds.

    An existing folder is never renamed, and nothing is written beside it. So it may be a mount point, or
    the working folder, or have a parent that is read-only.
    """
    folder = folder.resolve()
    existed = folder.exists()
    scratch = (folder if existed else folder.parent) / _scratch_name()
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if existed:
            _swap_contents(folder, scratch)
        else:
            scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _swap_contents(folder: Path, scratch: Path) -> None:
    """Move the old contents aside and the new ones in. If a move fails, the earlier moves are undone."""
    previous = folder / _scratch_name()
    moves = [(path, previous / path.name) for path in folder.iterdir() if not is_litter(path)]
    moves += [(path, folder / path.name) for path in scratch.iterdir()]
    previous.mkdir()
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if not os.path.lexists(source):
                target.rename(source)
        previous.rmdir()
        raise
    shutil.rmtree(previous, ignore_errors=True)


def as_typed(name: str) -> str:
    """A file's name or an argument as text.

    Under an ASCII locale, Python passes UTF-8 on as lone surrogates.
    """
    return name.encode(errors="surrogateescape").decode(errors="replace")

"""The one rule for output: a command replaces only what that command wrote.

It never replaces an input, a user's file, another command's file, or a file of its own that the user
has edited since. Each command checks this, and that it can write, before it does any work.

- Named files in a folder that may hold others, such as a report: `Outputs`.
- One file: `OutputFile`.
- A folder that is replaced whole, such as a checkpoint: `check_folder`, then `files.replacing_folder`.
"""

import json
import os
import tempfile
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, is_litter, read_json, replacing
from kerasenti.support.paths import cache_dir

Inputs = Iterable[object]
# The SHA-256 of each file that a command wrote. None marks a file that is being written, so that a run
# which is killed halfway can be run again.
Ledger = dict[str, str | None]


class Outputs:
    """The files that one command writes into a folder. A hidden ledger there lists what it wrote.

    Args:
        command: Such as "study".
        folder: It need not exist, and may hold other files.
        names: Every file that this run may write, relative to `folder`.
        inputs: What the command reads. Anything that is not the path of a file is ignored.
        recognise: Says whether an existing file is this command's. It is asked only where the command has
            no ledger, as in a folder that an earlier release wrote.
        others: Files that the command writes at other times. `recognise` is asked about these too, so
            that the first ledger lists them.

    Example:
        outputs = Outputs("aspects", folder, ["scores.csv", "report.html"], inputs=[corpus])
        outputs.check()
        ...  # The work.
        with outputs.writing():
            ...  # Write the files.
    """

    def __init__(
        self,
        command: str,
        folder: str | Path,
        names: Iterable[str],
        *,
        inputs: Inputs = (),
        recognise: Callable[[Path], bool] | None = None,
        others: Iterable[str] = (),
    ) -> None:
        self.command, self.folder, self.names = command, Path(folder).expanduser(), list(names)
        self._inputs, self._recognise, self._others = _existing(inputs), recognise, list(others)

    def check(self) -> None:
        """Raise unless every file can be written, and may be. Nothing is left on disk."""
        check_writable(self.folder, folder=True)
        ledger = self._read_ledger()
        for name in self.names:
            path = self.folder / name
            if path.exists() and (reason := self._reason_to_keep(name, ledger)):
                raise KerasentiError(
                    f"{path} {reason}, so it will not be replaced. Choose another --out, or move it away."
                )
            check_writable(path)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Check again, and record the files as this command's when the block ends."""
        self.check()
        ledger = self._read_ledger()
        self._write_ledger(ledger | dict.fromkeys(self.names))
        try:
            yield
        finally:
            ledger = self._read_ledger() | {
                name: file_digest(self.folder / name) for name in self.names if (self.folder / name).is_file()
            }
            self._write_ledger({name: sha for name, sha in ledger.items() if (self.folder / name).is_file()})

    def remove_stale(self, keep: Container[str]) -> None:
        """Delete the files that this command wrote earlier, unless they are in `keep` or were edited."""
        ledger = self._read_ledger()
        for name in ledger:
            path = self.folder / name
            inside = path.resolve().is_relative_to(self.folder.resolve())
            if name not in keep and inside and path.is_file() and not self._reason_to_keep(name, ledger):
                with explaining("delete", path):
                    path.unlink()

    def _reason_to_keep(self, name: str, ledger: Ledger) -> str | None:
        path = self.folder / name
        if any(path.samefile(source) for source in self._inputs):
            return "is an input of this command"
        if not path.is_file():
            return "is a folder" if path.is_dir() else "is not an ordinary file"
        if path.stat().st_size == 0:
            return None
        if name not in ledger:
            return f"was not written by kerasenti {self.command}"
        if ledger[name] not in (None, file_digest(path)):
            return f"has been changed since kerasenti {self.command} wrote it"
        return None

    def _ledger_path(self) -> Path:
        return self.folder / f".kerasenti-{self.command}.json"

    def _read_ledger(self) -> Ledger:
        with suppress(KerasentiError, OSError):
            if isinstance(ledger := read_json(self._ledger_path()), dict):
                return ledger
        if self._recognise is None:
            return {}
        unclaimed = {*self.names, *self._others} - _recorded_in(self.folder)
        existing = (name for name in unclaimed if (self.folder / name).is_file())
        return {
            name: file_digest(self.folder / name) for name in existing if self._recognise(self.folder / name)
        }

    def _write_ledger(self, ledger: Ledger) -> None:
        with explaining("write", self.folder), replacing(self._ledger_path()) as scratch:
            scratch.write_text(json.dumps(ledger, indent=1, sort_keys=True), encoding="utf-8")


class OutputFile(Outputs):
    """One file that a command writes. Its ledger is in the cache, so that nothing is left beside it.

    `recognise` matters more here, since the cache may be cleared, or the file moved.
    """

    def __init__(
        self,
        command: str,
        path: str | Path,
        *,
        inputs: Inputs = (),
        recognise: Callable[[Path], bool] | None = None,
    ) -> None:
        self.path = Path(path).expanduser()
        super().__init__(command, self.path.parent, [self.path.name], inputs=inputs, recognise=recognise)

    def _ledger_path(self) -> Path:
        return cache_dir("outputs") / f"{digest(self.command, str(self.path.resolve()))}.json"

    def _write_ledger(self, ledger: Ledger) -> None:
        with suppress(KerasentiError, OSError):  # A read-only cache must not stop the output.
            super()._write_ledger(ledger)


def check_folder(folder: Path, own: Container[str], what: str, inputs: Inputs = ()) -> None:
    """Raise unless `folder` can be replaced whole, and holds nothing but an earlier output of this kind.

    Args:
        own: The files of the earlier output, by their relative paths, as its manifest lists them.
        what: The kind of output, for the message: "a checkpoint".
        inputs: What the command reads.
    """
    folder = folder.expanduser()
    check_writable(folder, folder=True)
    if not folder.exists():
        return
    remedy = "so it will not be replaced. Choose a new or empty folder."
    for source in _existing(inputs):
        if source.resolve().is_relative_to(folder.resolve()):
            raise KerasentiError(f"{source} is an input of this command, and is in {folder}, {remedy}")
    for name in contents(folder):
        if name not in own:
            raise KerasentiError(f"{folder} holds {name}, which is not part of {what}, {remedy}")


def contents(folder: Path) -> Iterator[str]:
    """The relative paths of the files, links and empty folders under `folder`, without litter."""
    for path in sorted(folder.iterdir()):
        if is_litter(path):
            continue
        if path.is_dir() and not path.is_symlink() and any(path.iterdir()):
            yield from (f"{path.name}/{name}" for name in contents(path))
        else:
            yield path.name


def check_writable(path: str | Path, folder: bool = False) -> None:
    """Raise unless a file, or with `folder` a folder, can be written at `path`. Nothing is left on disk.

    It tries to write, because permission bits say nothing of a read-only mount or a full disk.
    """
    path = Path(path).expanduser()
    with explaining("write", path):
        if not folder and path.is_dir():
            raise KerasentiError(f"{path} is a folder. Give the name of a file.")
        if not folder and path.is_file():
            path.open("rb+").close()
        place = (path if folder else path.parent).absolute()
        nearest = next(each for each in (place, *place.parents) if os.path.lexists(each))
        if not nearest.is_dir():
            raise KerasentiError(
                f"Cannot write {path}: {nearest} is a file, not a folder. Choose another place."
            )
        with tempfile.TemporaryDirectory(prefix=".kerasenti-", suffix=".part", dir=nearest) as trial:
            # The real names are tried too: one may be too long, or not allowed on this system.
            missing = [part for part in place.relative_to(nearest).parts if part != ".."]
            inner = Path(trial, *missing)
            inner.mkdir(parents=True, exist_ok=True)
            (inner / ("trial" if folder else path.name)).write_bytes(b"trial")


def _existing(inputs: Inputs) -> list[Path]:
    paths = (Path(each).expanduser() for each in inputs if isinstance(each, str | os.PathLike))
    return [path for path in paths if os.access(path, os.F_OK)]


def _recorded_in(folder: Path) -> set[str]:
    """The files in `folder` that any command's ledger lists."""
    names: set[str] = set()
    for path in folder.glob(".kerasenti-*.json"):
        with suppress(KerasentiError, TypeError):
            names.update(read_json(path))
    return names

"""A study's folder: `study.json` describes it, and `runs/` has one file per finished run."""

import json
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from kerasenti.study.run.description import Description, Trial
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, replacing

FORMAT = 2
DESCRIPTION = "study.json"

_ARRAYS = ("true", "probabilities", "seen")
_DAMAGE = (
    FileNotFoundError,
    NotADirectoryError,
    EOFError,
    KeyError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)
_TRIALS = TypeAdapter(list[Trial])


@dataclass(frozen=True)
class Run:
    """One configuration, trained on one fold with one seed.

    Attributes:
        rows: The test rows' places in the study's corpus, from 0.
        true: Their classes, numbered in the order of the study's labels.
        probabilities: A row per test row and a column per class.
        seen: Whether each test row repeats a training row.
        history: A record per epoch.
        facts: The sizes really used, and what each setting of "auto" became.
        environment: The `device`, `precision` and libraries' `versions`. Format 1 has none.
        groups: Test rows that repeat each other share a number. It is None if there are no such rows.
    """

    rows: np.ndarray
    true: np.ndarray
    probabilities: np.ndarray
    seen: np.ndarray
    history: list[dict[str, float]]
    facts: dict[str, int | float | str]
    seconds: float
    environment: dict[str, Any] = field(default_factory=dict)
    groups: np.ndarray | None = None

    @property
    def right(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1) == self.true

    def rounded(self) -> Run:
        """With probabilities to two places, which compress far better. No prediction changes."""
        best, rounded = self.probabilities.argmax(axis=1), self.probabilities.round(2)
        tied = np.flatnonzero(rounded.argmax(axis=1) != best)
        rounded[tied, best[tied]] += 0.001
        return replace(self, probabilities=rounded)


class _Record(BaseModel):
    """The parts of a run that are stored as JSON."""

    history: list[dict[str, int | float]]
    facts: dict[str, int | float | str]
    seconds: float
    environment: dict[str, Any] = {}


def write_run(folder: Path, key: str, run: Run) -> None:
    record = json.dumps({name: getattr(run, name) for name in _Record.model_fields})
    arrays = {name: getattr(run, name) for name in _ARRAYS}
    if run.groups is not None:
        arrays["groups"] = run.groups
    _write_arrays(folder, key, record=record, gaps=np.diff(run.rows, prepend=0), **arrays)


def read_run(folder: Path, key: str) -> Run | None:
    """The stored run. One that is absent or damaged is None, and will be run again."""
    try:
        saved = _read_arrays(folder, key)
        record = _Record.model_validate(json.loads(str(saved["record"])))
        fields: dict[str, Any] = {name: saved[name] for name in _ARRAYS} | dict(record)
        return Run(rows=np.cumsum(saved["gaps"]), groups=saved.get("groups"), **fields)
    except _DAMAGE:
        return None


def write_rows(folder: Path, rows: list[int]) -> str:
    """Store each row's number in the user's file, and return the key to read them by."""
    key = digest("rows", rows)
    if read_rows(folder, key) is None:
        _write_arrays(folder, key, gaps=np.diff(rows, prepend=0))
    return key


def read_rows(folder: Path, key: str) -> np.ndarray | None:
    try:
        return np.cumsum(_read_arrays(folder, key)["gaps"])
    except _DAMAGE:
        return None


def write_trials(folder: Path, key: str, trials: list[Trial]) -> None:
    _write_json(folder / "runs" / f"{key}.json", [trial.model_dump() for trial in trials])


def read_trials(folder: Path, key: str) -> list[Trial]:
    """One fold's trials so far. If they are damaged, that fold's search starts again."""
    try:
        return _TRIALS.validate_json((folder / "runs" / f"{key}.json").read_bytes())
    except _DAMAGE:
        return []


def write_description(folder: Path, description: dict[str, Any], name: str = DESCRIPTION) -> None:
    _write_json(folder / name, {"format": FORMAT, **description})


def read_description(
    folder: Path, name: str = DESCRIPTION, shape: type[BaseModel] = Description
) -> dict[str, Any]:
    """The checked contents of `study.json`, or of another file of the store that has this `shape`."""
    path = folder / name
    if not path.is_file():
        raise KerasentiError(
            f"{folder} is not a study's folder: it has no {name}. Run kerasenti study first."
        )
    with explaining("read", path):
        content = path.read_bytes()
    try:
        if _Format.model_validate_json(content).format <= FORMAT:
            return shape.model_validate_json(content).model_dump()
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the file"
        raise KerasentiError(
            f"{path} is damaged ({where}: {fault['msg']}). "
            "Delete it and run the study again: finished folds are kept."
        ) from error
    raise KerasentiError(f"{folder} was written by a newer kerasenti. Upgrade to open it.")


class _Format(BaseModel):
    format: int


def _write_arrays(folder: Path, key: str, **arrays: Any) -> None:
    path = folder / "runs" / f"{key}.npz"
    with explaining("write", path), replacing(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def _read_arrays(folder: Path, key: str) -> dict[str, np.ndarray]:
    with (folder / "runs" / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as saved:
        return dict(saved)


def _write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=1, default=repr)
    with explaining("write", path), replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")

"""A study's folder: `study.json` describes it, and `runs/` has one file per finished fold."""

import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, replacing

FORMAT = 1
DESCRIPTION = "study.json"

_REPORT_FILES = ("results.csv", "report.html", "summary.md", "verdicts.md")
_ARRAYS = ("true", "probabilities", "seen")


@dataclass(frozen=True)
class Run:
    """One fold of one configuration.

    `rows` are the test rows' numbers in the study's corpus, and `seen` marks those whose text is also
    a training row. Classes are numbered in the order of the study's labels.
    """

    rows: np.ndarray
    true: np.ndarray
    probabilities: np.ndarray
    seen: np.ndarray
    history: list[dict[str, float]]
    facts: dict[str, int]
    seconds: float

    @property
    def right(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1) == self.true

    def rounded(self) -> "Run":
        """With probabilities to two places, which compress far better. No prediction changes."""
        best, rounded = self.probabilities.argmax(axis=1), self.probabilities.round(2)
        tied = np.flatnonzero(rounded.argmax(axis=1) != best)
        rounded[tied, best[tied]] += 0.001
        return replace(self, probabilities=rounded)


def write_run(folder: Path, key: str, run: Run) -> None:
    path = folder / "runs" / f"{key}.npz"
    record = json.dumps({"history": run.history, "facts": run.facts, "seconds": run.seconds})
    with explaining("write", path), replacing(path) as scratch:
        arrays = {name: getattr(run, name) for name in _ARRAYS}
        np.savez_compressed(scratch, record=record, gaps=np.diff(run.rows, prepend=0), **arrays)


def read_run(folder: Path, key: str) -> Run | None:
    """The stored run. One that is absent or damaged is None, and will be run again."""
    try:
        with (folder / "runs" / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as saved:
            arrays = {name: saved[name] for name in _ARRAYS}
            return Run(np.cumsum(saved["gaps"]), **arrays, **json.loads(str(saved["record"])))
    except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
        return None


def write_description(folder: Path, description: dict[str, Any], name: str = DESCRIPTION) -> None:
    text = json.dumps({"format": FORMAT, **description}, ensure_ascii=False, indent=1, default=repr)
    with explaining("write", folder), replacing(folder / name) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def check_target(folder: Path, name: str = DESCRIPTION) -> None:
    """Refuse a folder in which a report would overwrite the user's own files, or a newer kerasenti's."""
    if (folder / name).exists():
        read_description(folder, name)
    elif taken := [file for file in _REPORT_FILES if (folder / file).exists()]:
        raise KerasentiError(f"{folder} has a {taken[0]} that is not a study's. Choose another folder.")


def read_description(folder: Path, name: str = DESCRIPTION) -> dict[str, Any]:
    path = folder / name
    if not path.is_file():
        raise KerasentiError(
            f"{folder} is not a study's folder: it has no {DESCRIPTION}. Run kerasenti study first."
        )
    try:
        description = json.loads(path.read_text(encoding="utf-8"))
        newer = description["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise KerasentiError(
            f"{path} is damaged. Delete it and run the study again: finished folds are kept."
        ) from error
    if newer:
        raise KerasentiError(f"{folder} was written by a newer kerasenti. Upgrade to open it.")
    return description

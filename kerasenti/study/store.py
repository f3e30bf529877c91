"""A study's folder: `study.json` describes it, and `runs/` has one file per finished fold."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.errors import KerasentiError
from kerasenti.files import explaining, replacing

FORMAT = 1
DESCRIPTION = "study.json"

_ARRAYS = ("rows", "true", "probabilities", "seen")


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


def write_run(folder: Path, key: str, run: Run) -> None:
    path = folder / "runs" / f"{key}.npz"
    record = json.dumps({"history": run.history, "facts": run.facts, "seconds": run.seconds})
    with explaining("write", path), replacing(path) as scratch:
        np.savez_compressed(scratch, record=record, **{name: getattr(run, name) for name in _ARRAYS})


def read_run(folder: Path, key: str) -> Run | None:
    """The stored run. One that is absent or damaged is None, and will be run again."""
    try:
        with (folder / "runs" / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as saved:
            return Run(**{name: saved[name] for name in _ARRAYS}, **json.loads(str(saved["record"])))
    except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
        return None


def write_description(folder: Path, description: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **description}, ensure_ascii=False, indent=1, default=repr)
    with explaining("write", folder), replacing(folder / DESCRIPTION) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def read_description(folder: Path) -> dict[str, Any]:
    path = folder / DESCRIPTION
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

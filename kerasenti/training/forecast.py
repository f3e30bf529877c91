"""How long a fit will take on this machine, from a short fit on a few rows."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kerasenti.datasets import splits
from kerasenti.support import progress
from kerasenti.training import members
from kerasenti.training.dispatch import fit_one
from kerasenti.training.job import Job, Rows
from kerasenti.training.small_corpus import with_automatic_choices

_CHARACTERS = {"bert": 2500, "words": 60_000}
_OTHER_CHARACTERS = 100_000
_BERT_WIDTH = 768


@dataclass(frozen=True)
class Pace:
    """Seconds: to set up a run, per character once, and per character in each epoch."""

    fixed: float
    once: float
    each_epoch: float


class Forecast:
    """Measures each model the first time that it is asked about."""

    def __init__(self) -> None:
        self._paces: dict[object, Pace] = {}

    def seconds(self, job: Job[Any], sharing: int = 1) -> float:
        """`sharing` runs use one cache of BERT's frozen layers. Early stopping is taken to come halfway."""
        kind, settings = job.model.family, job.values
        if kind == "blend" and (designs := members.members_for(job)):
            # The networks take nearly all of the time.
            kept = [job.train.take(rows) for rows, _ in members.held_out_splits(job)] or [job.train]
            jobs = [members.member_job(job, design) for design in designs]
            return sum(self.seconds(replace(each, train=rows), sharing) for each in jobs for rows in kept)
        if kind == "blend":
            return 1.0  # Linear models alone, on under 1,000 rows.
        if job.model.name not in self._paces:
            self._paces[job.model.name] = _measure(job)
        pace = self._paces[job.model.name]
        epochs = settings["epochs"] / (2 if settings["validation"] else 1) if kind in _CHARACTERS else 0
        each_character = pace.once / (sharing if kind == "bert" else 1) + pace.each_epoch * epochs
        return pace.fixed + job.train.characters * each_character


def _even_sample(job: Job[Any], characters: int) -> Rows:
    """Rows cut to the mean length. Real batches have almost no padding, and a few real rows would."""
    length = max(1, round(job.train.characters / len(job.train.texts)))
    size = max(2 * len(job.classes), characters // length)
    rows = job.train.take(splits.sample(job.train.targets, size, 0))
    joined = "".join(rows.texts).ljust(length)
    starts = np.linspace(0, len(joined) - length, len(rows.texts)).astype(int)
    return Rows([joined[start : start + length] for start in starts], rows.targets)


def _measure(job: Job[Any]) -> Pace:
    job = with_automatic_choices(job)  # They depend on all the rows, and not on the sample.
    kind, settings = job.model.family, dict(job.values)
    rows = _even_sample(job, _CHARACTERS.get(kind, _OTHER_CHARACTERS))
    characters = rows.characters
    if kind in _CHARACTERS:
        settings |= {"epochs": 2, "validation": 0, "unlabelled": [], "own_text": True, "callbacks": []}
        settings["batch_size"] = min(settings["batch_size"], max(1, len(rows.texts) // 3))
    if settings.get("embedding") == "bert":
        settings |= {"embedding": "random", "embedding_dim": _BERT_WIDTH}
    started = time.monotonic()
    with progress.silenced(), progress.recording() as bars:
        fit_one(replace(job.changed(**settings), blend_corpus=None, train=rows, validation=None, test=None))
    whole = time.monotonic() - started
    if kind not in _CHARACTERS:
        return Pace(0, whole / characters, 0)
    # The last bar is training. A bar's first step also compiles, and an epoch's last also copies weights.
    *earlier, training = bars
    epoch = float(np.median(training)) * max(len(rows.texts) / settings["batch_size"], len(training) / 2 - 1)
    once = sum(sum(steps[1:]) * len(steps) / (len(steps) - 1) if steps[1:] else steps[0] for steps in earlier)
    return Pace(max(0, whole - once - 2 * epoch), once / characters, epoch / characters)

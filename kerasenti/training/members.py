"""Which networks a blend trains, on which rows, and for how long."""

from dataclasses import replace
from typing import Any

import numpy as np

from kerasenti.datasets import splits
from kerasenti.settings import defaults, preset, resolve
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.job import Job

_FOLDS = 5
# Enough rows to weigh the members on. A smaller corpus has all its rows held out in turn.
_HELD_ROWS = 6000
# About the most characters that a network reads, over all its copies and epochs.
_READING = 7_500_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 5


def designs(job: Job) -> list[dict[str, Any]]:
    """The members that suit a corpus of this size."""
    return [
        each
        for each in preset(job.model)["members"]
        if len(job.train.texts) >= each["min_rows"]
        and job.train.characters <= each.get("max_characters", np.inf)
    ]


def _affordable_passes(job: Job) -> float:
    return _READING / max(1, job.train.characters)


def held_out_splits(job: Job) -> list[splits.Split]:
    """One for each copy of a network. Empty if some class is too small to have rows on both sides of each."""
    targets, groups, seed = job.train.targets, repeat_groups(job.train.texts), job.settings["seed"]
    firsts = targets[np.unique(groups, return_index=True)[1]]
    if np.bincount(firsts, minlength=len(job.polarities)).min() < _FOLDS:
        return []
    share = min(job.settings["held_out"], _HELD_ROWS / len(targets))
    if share < 2 / _FOLDS:
        return [splits.holdout(targets, groups, min(share, 1 / _FOLDS), seed)]
    copies = min(share * _FOLDS, _affordable_passes(job) / _MOST_EPOCHS) if designs(job) else share * _FOLDS
    return splits.kfold(targets, groups, _FOLDS, seed)[: max(1, round(copies))]


def member_job(job: Job, design: dict[str, Any]) -> Job:
    """The blend's settings go to a member that takes them, unless its design has its own."""
    shared = {name: value for name, value in job.settings.items() if name in defaults(design["model"])}
    if shared["epochs"] == "auto":
        shared["epochs"] = int(np.clip(round(_affordable_passes(job)), _FEWEST_EPOCHS, _MOST_EPOCHS))
    settings = resolve(design["model"], shared | design["settings"])
    if "adversarial" in job.settings:
        settings["adversarial"] = job.settings["adversarial"]
    return replace(job, model=design["model"], settings=settings, test=None)

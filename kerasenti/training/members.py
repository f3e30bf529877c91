"""Which networks a blend trains, on which rows, and for how long."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kerasenti.datasets import splits
from kerasenti.runtime.batches import WHOLE_REVIEW
from kerasenti.settings.families import BlendSettings
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.job import Job
from kerasenti.training.models import Member, find

_FOLDS = 5
# Enough rows to fit the members' weights on. A smaller corpus has all its rows held out in turn.
_HELD_OUT_ROWS = 6000
# From this many rows, one copy of each network is enough. With fewer, it costs accuracy and calibration.
_ONE_COPY_FROM = 9600
_ONE_COPY_HELD_OUT_ROWS, _ONE_COPY_SHARE = 1200, 0.1  # It holds out the larger of the two.
# About the most characters that one design of network reads, over all its copies and epochs.
_CHARACTERS_TO_READ = 7_500_000
_MIN_EPOCHS, _MAX_EPOCHS = 2, 5


def members_for(job: Job[BlendSettings]) -> list[Member]:
    """The members that suit a corpus of this size."""
    rows, characters = len(job.train.texts), _characters_read(job)
    return [each for each in job.model.members if rows >= each.min_rows and characters <= each.max_characters]


def _characters_read(job: Job[BlendSettings]) -> int:
    """A network does not read to the end of a very long row."""
    return sum(min(len(text), WHOLE_REVIEW) for text in job.train.texts)


def _affordable_passes(job: Job[BlendSettings]) -> float:
    return _CHARACTERS_TO_READ / max(1, _characters_read(job))


def held_out_splits(job: Job[BlendSettings]) -> list[splits.Split]:
    """One for each copy of a network. There are none if a class has fewer than five distinct texts."""
    targets, groups, seed = job.train.targets, repeat_groups(job.train.texts), job.settings.seed
    distinct_targets = targets[np.unique(groups, return_index=True)[1]]
    if np.bincount(distinct_targets, minlength=len(job.classes)).min() < _FOLDS:
        return []
    share = min(job.settings.held_out, _HELD_OUT_ROWS / len(targets))
    if len(targets) >= _ONE_COPY_FROM and members_for(job) and job.settings.held_out == 1:
        share = min(share, max(_ONE_COPY_HELD_OUT_ROWS / len(targets), _ONE_COPY_SHARE))
    if share < 2 / _FOLDS:
        return [splits.holdout(targets, groups, min(share, 1 / _FOLDS), seed)]
    copies = share * _FOLDS
    if members_for(job):
        copies = min(copies, _affordable_passes(job) / _MAX_EPOCHS)
    return splits.kfold(targets, groups, _FOLDS, seed)[: max(1, round(copies))]


def member_values(member: Member, blend_values: Mapping[str, Any]) -> dict[str, Any]:
    """A member's settings: its own, then those of the blend that apply to it, then its defaults."""
    model = find(member.model)
    given = {**blend_values, **member.settings}
    if given["epochs"] == "auto":
        given["epochs"] = _MAX_EPOCHS
    return model.resolve(model.applicable(given))


def member_job(job: Job[BlendSettings], member: Member) -> Job[Any]:
    model, values = find(member.model), member_values(member, job.values)
    if job.settings.epochs == "auto":
        values["epochs"] = int(np.clip(round(_affordable_passes(job)), _MIN_EPOCHS, _MAX_EPOCHS))
    return replace(job, model=model, values=values, settings=model.typed(values), validation=None, test=None)

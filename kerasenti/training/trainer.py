"""Texts, labels and settings in, a trained model out. The classifier and a study's folds both start here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kerasenti.runtime import inputs
from kerasenti.runtime.trained import TrainedModel
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text import is_empty
from kerasenti.text.repeats import repeat_hashes
from kerasenti.training.dispatch import fit_one
from kerasenti.training.job import Fit, Job, Rows
from kerasenti.training.models import Builder, find

Labelled = tuple[Iterable[str], Iterable[Any]]


def make_job(
    model: str | Builder,
    settings: Mapping[str, Any],
    train: Labelled,
    *,
    sample_weight: Iterable[float] | None = None,
    validation: Labelled | None = None,
    test: Labelled | None = None,
    run_name: str = "",
) -> Job[Any]:
    """Check everything, and leave out the training rows that have nothing to teach.

    `validation` rows take the place of those that a network would set aside for early stopping.
    """
    kind = find(model)
    values = kind.resolve(settings)
    texts, labels = inputs.labelled(*train)
    classes = inputs.trainable_classes(labels)
    weights = None if sample_weight is None else inputs.sample_weights(sample_weight, len(texts))
    rows = Rows(texts, classes.numbers(labels), weights)
    job = Job(kind, kind.typed(values), values, classes, rows, run_name=run_name)

    job = _without(job, [is_empty(text) for text in texts], "with no text")
    if job.settings.min_length:
        short = [len(text.strip()) < job.settings.min_length for text in job.train.texts]
        job = _without(job, short, "shorter than min_length")
    if job.train.sample_weight is not None:
        job = _without(job, job.train.sample_weight == 0, "with a sample_weight of 0")

    def other_rows(given: Labelled | None) -> Rows | None:
        if given is None:
            return None
        texts, labels = inputs.labelled(*given)
        return Rows(texts, classes.numbers(labels))

    return replace(job, validation=other_rows(validation), test=other_rows(test))


def _without(job: Job[Any], unwanted: Any, reason: str) -> Job[Any]:
    if not np.any(unwanted):
        return job
    progress.say(f"Left out {np.sum(unwanted):,} training rows {reason}.")
    rows = job.train.take(np.flatnonzero(np.logical_not(unwanted)))
    if lost := set(range(len(job.classes))) - set(rows.targets.tolist()):
        name = job.classes.names[lost.pop()]
        raise KerasentiError(f"The class {name!r} has only rows {reason}. Add rows, or remove the class.")
    return replace(job, train=rows)


def run(job: Job[Any], given: Iterable[str] = ()) -> tuple[TrainedModel, np.ndarray | None]:
    """The trained model, and its probabilities for the job's test rows, if it has any.

    `given` names the settings that the user set.
    """
    fit = _fit(job)
    seen = np.unique(repeat_hashes(job.train.texts))
    model = TrainedModel(
        job.model.name,
        job.model.family,
        fit.predictor,
        dict(job.values),
        sorted(given),
        fit.facts,
        fit.history,
        seen,
        job.classes,
    )
    if job.test and fit.test_probabilities is None:
        return model, model.predict_proba(job.test.texts)
    return model, fit.test_probabilities


def _fit(job: Job[Any]) -> Fit:
    if job.model.family == "blend":
        from kerasenti.training import blend

        return blend.fit(job)
    return fit_one(job)

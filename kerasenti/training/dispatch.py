"""Hands a job to its family's training. Each is imported on use, so a classical model never loads Keras."""

from dataclasses import replace
from typing import Any

from kerasenti.training.job import Fit, Job
from kerasenti.training.small_corpus import with_automatic_choices


def fit_one(job: Job[Any]) -> Fit:
    """Train any model that is not a blend. The facts record what each `auto` became."""
    job = with_automatic_choices(job)
    fit = _fit_family(job)
    return replace(fit, facts={**job.automatic, **fit.facts})


def _fit_family(job: Job[Any]) -> Fit:
    match job.model.family:
        case "words":
            from kerasenti.training import word_network

            return word_network.fit(job)
        case "bert":
            from kerasenti.training import bert_network

            return bert_network.fit(job)
        case "rules":
            from kerasenti.training import lexicon_model

            return lexicon_model.fit(job)
        case _:
            from kerasenti.training import classical

            return classical.fit(job)

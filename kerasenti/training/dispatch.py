"""Hands a job to its family's training. Each is imported on use, so a classical model never loads Keras."""

from typing import Any

from kerasenti.training.job import Fit, Job


def fit_one(job: Job[Any]) -> Fit:
    """Train any model that is not a blend."""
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

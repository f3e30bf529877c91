"""How long a study's missing runs will take, from a short measurement of each model."""

from collections.abc import Sequence

import numpy as np

from kerasenti.estimators import inputs
from kerasenti.estimators.base import Job, Rows
from kerasenti.estimators.timing import Pace, measure
from kerasenti.settings import preset
from kerasenti.study.local import default_jobs
from kerasenti.study.runner import Runner

# Two folds on a core each finish sooner than one after the other on both, but not twice as soon.
_GAIN_FROM_PROCESSES = 1.5


def expected_seconds(runners: Sequence[Runner]) -> list[float]:
    """For each study. Downloads are left out, and early stopping is taken to come halfway."""
    paces: dict[object, Pace] = {}
    totals = []
    for runner in runners:
        corpus, total = runner.data.corpus, 0.0
        lengths = np.array([len(text) for text in corpus.texts])
        for task in runner.pending:
            model, settings = task.configuration.model, task.configuration.settings
            if model not in paces:
                classes = inputs.classes(corpus.labels)
                rows = Rows(corpus.texts, inputs.numbered(corpus.labels, classes)).take(task.train)
                paces[model] = measure(Job(model, settings, inputs.polarities(classes), rows))
            epochs = settings.get("epochs", 1) / (2 if settings.get("validation") else 1)
            share = 1 if preset(model)["family"] != "bert" else 1 / len(runner.data.folds)
            total += paces[model].seconds(int(lengths[task.train].sum()), epochs, share)
        parallel = default_jobs(runner.pending, corpus.texts) > 1
        totals.append(total / (_GAIN_FROM_PROCESSES if parallel else 1))
    return totals

"""How long a study's missing runs will take, from a short measurement of each model."""

from collections.abc import Sequence

from kerasenti.datasets import Classes
from kerasenti.study.run.local import default_jobs
from kerasenti.study.run.runner import Runner
from kerasenti.training.forecast import Forecast
from kerasenti.training.job import Job, Rows

# Two folds on a core each finish sooner than one after the other on both, but not twice as soon.
_GAIN_FROM_PROCESSES = 1.5


def expected_seconds(runners: Sequence[Runner]) -> list[float]:
    """For each study. Downloads are left out, and a trial of a search counts as a whole run."""
    forecast, totals = Forecast(), []
    for runner in runners:
        corpus, total = runner.data.corpus, 0.0
        classes = Classes.of(corpus.labels)
        rows = Rows(corpus.texts, classes.numbers(corpus.labels))
        for task in runner.pending:
            model, values = task.configuration.kind, task.configuration.settings
            job = Job(model, model.typed(values), values, classes, rows.take(task.train))
            total += forecast.seconds(job, len(runner.data.folds))
        if trials := sum(search.left for search in runner.unfinished_searches):
            total *= 1 + trials / len(runner.pending)
        if default_jobs(runner.pending, corpus.texts) > 1:
            total /= _GAIN_FROM_PROCESSES
        totals.append(total)
    return totals

"""How long a study's missing runs will take, from a short measurement of each model."""

from collections.abc import Sequence

from kerasenti.runtime import inputs
from kerasenti.study.run.local import default_jobs
from kerasenti.study.run.runner import Runner
from kerasenti.training.forecast import Forecast
from kerasenti.training.job import Job, Rows

# Two folds on a core each finish sooner than one after the other on both, but not twice as soon.
_GAIN_FROM_PROCESSES = 1.5


def expected_seconds(runners: Sequence[Runner]) -> list[float]:
    """For each study. Downloads are left out."""
    forecast, totals = Forecast(), []
    for runner in runners:
        corpus, total = runner.data.corpus, 0.0
        classes = inputs.classes(corpus.labels)
        rows, polarities = (
            Rows(corpus.texts, inputs.numbered(corpus.labels, classes)),
            inputs.polarities(classes),
        )
        for task in runner.pending:
            job = Job(
                task.configuration.model, task.configuration.settings, polarities, rows.take(task.train)
            )
            total += forecast.seconds(job, len(runner.data.folds))
        parallel = default_jobs(runner.pending, corpus.texts) > 1
        totals.append(total / (_GAIN_FROM_PROCESSES if parallel else 1))
    return totals

"""A model's pace on this machine, from a short fit on a few rows."""

import time
from dataclasses import dataclass, replace

import numpy as np

from kerasenti import progress
from kerasenti.datasets import splits
from kerasenti.estimators.base import Job
from kerasenti.estimators.families import family
from kerasenti.settings import preset

_CHARACTERS = {"bert": 2500, "words": 60_000}
_OTHER_CHARACTERS = 100_000
_BERT_WIDTH = 768


@dataclass(frozen=True)
class Pace:
    """Seconds: to set up a run, per character once, and per character in each epoch."""

    fixed: float
    once: float
    each_epoch: float

    def seconds(self, characters: int, epochs: float, unshared: float = 1) -> float:
        """`unshared` is this run's share of work that is done once, if it is cached for other runs."""
        return self.fixed + characters * (self.once * unshared + self.each_epoch * epochs)


def measure(job: Job) -> Pace:
    kind, settings = preset(job.model)["family"], dict(job.settings)
    mean_length = max(1.0, float(np.mean([len(text) for text in job.train.texts])))
    size = max(2 * len(job.polarities), int(_CHARACTERS.get(kind, _OTHER_CHARACTERS) / mean_length))
    rows = job.train.take(splits.sample(job.train.targets, size, 0))
    characters = max(1, sum(map(len, rows.texts)))
    if "epochs" in settings:
        settings |= {"epochs": 2, "validation": 0, "unlabelled": [], "own_text": True}
        settings["batch_size"] = min(settings["batch_size"], max(1, size // 3))
    if settings.get("embedding") == "bert":
        settings |= {"embedding": "random", "embedding_dim": _BERT_WIDTH}
    fit, started = family(kind).fit, time.monotonic()
    with progress.silenced(), progress.recording() as bars:
        fit(replace(job, settings=settings, train=rows, validation=None, test=None))
    whole = time.monotonic() - started
    if not bars:
        return Pace(0, whole / characters, 0)
    # A bar's first step includes compiling. The last bar is training, of which the second epoch counts.
    *earlier, training = bars
    epoch = sum(training[len(training) // 2 :])
    once = sum(sum(steps[1:]) * len(steps) / (len(steps) - 1) if steps[1:] else steps[0] for steps in earlier)
    return Pace(max(0, whole - once - 2 * epoch), once / characters, epoch / characters)

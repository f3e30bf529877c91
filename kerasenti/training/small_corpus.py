"""What `auto` means for a network's `embedding`, `tokens` and `adversarial`.

A few thousand rows are too few for CBOW, and most of their words occur only once or twice. fastText vectors,
subwords and adversarial training make up for that. They take longer, and a large corpus needs them less.
"""

import math
from dataclasses import replace
from typing import Any

from kerasenti.training.job import Job

SMALL_CORPUS_ROWS = 5000
_PERTURBATION_SHARE, _LARGEST_PERTURBATION = 0.2, 4.0


def with_automatic_choices(job: Job[Any]) -> Job[Any]:
    """The job with a value for each of the three settings that is `auto`.

    Naming an embedding turns all three choices off, so that a sweep of embeddings changes nothing else.
    """
    defaults: dict[str, Any] = {"embedding": "cbow", "tokens": "words", "adversarial": 0.0}
    if job.values.get("embedding") == "auto" and len(job.train.texts) <= SMALL_CORPUS_ROWS:
        defaults = {"embedding": "fasttext", "tokens": "subwords", "adversarial": _perturbation(job)}
    choices = {name: value for name, value in defaults.items() if job.values.get(name) == "auto"}
    return replace(job.changed(**choices), automatic={**job.automatic, **choices})


def _perturbation(job: Job[Any]) -> float:
    """About a fifth of the norm of a batch's word vectors. Much more would keep a network from learning.

    A batch has about as many distinct subwords as distinct characters. The result is a power of two, so that
    a study's folds agree on it.
    """
    batch_size = job.values.get("batch_size", 1)
    batch = job.train.texts[:: math.ceil(len(job.train.texts) / batch_size)]
    norm = (job.settings.embedding_scale or 0.1) * math.sqrt(
        job.settings.embedding_dim * len(set("".join(batch)))
    )
    return min(2.0 ** round(math.log2(_PERTURBATION_SHARE * norm)), _LARGEST_PERTURBATION)

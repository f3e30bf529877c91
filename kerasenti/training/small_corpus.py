"""What `auto` means for a network's `embedding`, `tokens` and `adversarial`.

A few thousand rows are too few for CBOW, and most of their words occur only once or twice. fastText vectors,
subwords and adversarial training make up for that. They take longer, and a large corpus needs them less.
"""

from dataclasses import replace
from typing import Any

from kerasenti.training.job import Job

SMALL_CORPUS_ROWS = 5000
_FOR_SMALL_CORPORA = {"embedding": "fasttext", "tokens": "subwords", "adversarial": 4.0}
_OTHERWISE = {"embedding": "cbow", "tokens": "words", "adversarial": 0.0}


def with_automatic_choices(job: Job[Any]) -> Job[Any]:
    """The job with a value for each of the three settings that is `auto`.

    Naming an embedding turns all three choices off, so that a sweep of embeddings changes nothing else.
    """
    is_small = job.values.get("embedding") == "auto" and len(job.train.texts) <= SMALL_CORPUS_ROWS
    defaults = _FOR_SMALL_CORPORA if is_small else _OTHERWISE
    choices = {name: value for name, value in defaults.items() if job.values.get(name) == "auto"}
    return replace(job.changed(**choices), automatic={**job.automatic, **choices})

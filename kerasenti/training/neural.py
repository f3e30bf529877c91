"""What the word networks and the BERT networks share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kerasenti import networks
from kerasenti.backend import explicit_masks, keras
from kerasenti.runtime.batches import Sequences
from kerasenti.support.errors import KerasentiError
from kerasenti.training.classification import Examples
from kerasenti.training.job import Job


def build(job: Job[Any], first: Any) -> keras.Model:
    """The job's network on an embedding or an encoder, with seeded weights."""
    assert job.model.builder
    keras.utils.set_random_seed(job.settings.seed)
    classes = len(job.classes)
    with explicit_masks():
        if job.train.targets.ndim == 2:
            kind, dimensions = job.model.name.removeprefix("bert-"), job.train.targets.shape[1]
            network = networks.dimension_aware(first, classes, dimensions, kind, **job.builder_keywords)
        else:
            network = job.model.builder(first, classes, **job.builder_keywords)
    widths = (1, 2) if classes == 2 else (classes,)
    if (
        not isinstance(network, keras.Model)
        or len(network.inputs) != 2
        or network.output.shape[-1] not in widths
    ):
        raise KerasentiError(
            f"{job.model.name} must return a Functional model from kerasenti.networks.word_inputs() "
            "to class probabilities, such as those of kerasenti.networks.classify."
        )
    return network


def examples(job: Job[Any], data: Mapping[str, Sequences]) -> dict[str, Examples]:
    """Each part of the job, ready for training. Test rows are not weighted."""
    return {
        name: Examples(
            data[name], rows.targets, np.ones(rows.targets.shape) if name == "test" else job.weights(rows)
        )
        for name, rows in job.parts.items()
    }


def token_limit(setting: int | str, lengths: np.ndarray) -> int:
    """`max_length` as a number, given the lengths of the training rows."""
    return (
        {"mean": round(lengths.mean()), "max": int(lengths.max())}[setting]
        if isinstance(setting, str)
        else setting
    )

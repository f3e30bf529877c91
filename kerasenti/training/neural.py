"""What the word networks and the BERT networks share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kerasenti.backend import keras
from kerasenti.runtime.batches import Sequences
from kerasenti.training.fitting.classification import Examples, Outcome, fit_classifier
from kerasenti.training.job import Job


def chosen_settings(job: Job[Any]) -> set[str]:
    """The settings that differ from the model's defaults, except those that its builder is given."""
    declared = job.model.settings
    return {
        name
        for name, value in job.values.items()
        if name in declared and name not in job.model.builder_settings and value != declared[name].default
    }


def fit_network(
    job: Job[Any], network: keras.Model, data: Mapping[str, Sequences], **options: Any
) -> Outcome:
    """Train `network` on the job's parts, whose rows are in `data`. `options` go to `fit_classifier`."""
    parts = {
        name: Examples(
            data[name], rows.targets, np.ones(rows.targets.shape) if name == "test" else job.weights(rows)
        )
        for name, rows in job.parts.items()
    }
    return fit_classifier(
        network,
        parts,
        job.settings,
        seed=job.settings.seed,
        chosen=chosen_settings(job),
        run_name=job.run_name,
        **options,
    )


def uncompiled(network: keras.Model) -> keras.Model:
    """The same layers without a builder's optimizer, whose state need not be saved."""
    return keras.Model(network.input, network.output, name=network.name) if network.compiled else network

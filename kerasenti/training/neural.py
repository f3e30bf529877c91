"""What the word networks and the BERT networks share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti import networks
from kerasenti.backend import explicit_masks, keras
from kerasenti.layers import AttentionPooling, KMaxPooling
from kerasenti.runtime.batches import Sequences
from kerasenti.settings import model_name, preset
from kerasenti.support.errors import KerasentiError
from kerasenti.training.classification import Examples
from kerasenti.training.job import Job

NETWORK = "network.keras"


def build(job: Job, first: Any, **options: Any) -> keras.Model:
    """The job's network on an embedding or an encoder, with seeded weights."""
    builder = job.model if callable(job.model) else getattr(networks, f"build_{job.model.replace('-', '_')}")
    keras.utils.set_random_seed(job.settings["seed"])
    classes = len(job.polarities)
    with explicit_masks():
        network = builder(
            first, classes, **{name: job.settings[name] for name in preset(job.model)["network"]}, **options
        )
    widths = (1, 2) if classes == 2 else (classes,)
    if (
        not isinstance(network, keras.Model)
        or len(network.inputs) != 2
        or network.output.shape[-1] not in widths
    ):
        raise KerasentiError(
            f"{model_name(job.model)} must return a Functional model from kerasenti.networks.word_inputs() "
            "to class probabilities, such as those of kerasenti.networks.classify."
        )
    return network


def examples(job: Job, data: Mapping[str, Sequences]) -> dict[str, Examples]:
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


def load_network(folder: Path) -> keras.Model:
    with explicit_masks():
        try:
            return keras.saving.load_model(folder / NETWORK, compile=False, safe_mode=True)
        except (TypeError, ValueError) as error:
            raise KerasentiError(
                "Keras cannot rebuild the network without running code from it. A layer of your own must be "
                "registered with keras.saving.register_keras_serializable and imported first; "
                "Lambda layers are "
                f"refused. Keras said: {str(error)[:200]}"
            ) from error


def step_attention(network: keras.Model, row: np.ndarray) -> np.ndarray | None:
    """The attention on each token of one text, or None if the network has none over tokens.

    After k-max pooling, a step's attention is shared among the tokens that its filters picked.
    """
    found = {type(layer): layer for layer in network.layers}
    if AttentionPooling not in found:
        return None
    probed = [found[kind] for kind in (AttentionPooling, KMaxPooling) if kind in found]
    with explicit_masks():
        probe = keras.Model(network.inputs, [keras.tree.flatten(layer.input)[0] for layer in probed])
        inputs = keras.tree.flatten(probe(Sequences.of([row]).pad(np.array([0]))))
    weights = np.asarray(probed[0].attention(inputs[0]))[0, :, 0]
    if len(probed) == 2:
        picked = np.asarray(probed[1].positions(inputs[1]))[0].T
        shares = np.broadcast_to(weights / len(picked), picked.shape)
        return np.bincount(picked.ravel(), shares.ravel(), minlength=len(row))
    return weights if len(weights) == len(row) else None

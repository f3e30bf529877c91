"""A trained network that Keras runs."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.backend import explicit_masks, keras
from kerasenti.layers import AttentionPooling, KMaxPooling
from kerasenti.networks.inference import Forward, probabilities
from kerasenti.runtime.batches import Sequences
from kerasenti.support.errors import KerasentiError

NETWORK = "network.keras"


class KerasNetwork:
    """The model may be given as a function: a study never needs BERT's frozen layers once they are cached."""

    def __init__(self, model: keras.Model | Callable[[], keras.Model]) -> None:
        self._model = model

    @property
    def model(self) -> keras.Model:
        if not isinstance(self._model, keras.Model):
            self._model = self._model()
        return self._model

    def probabilities(self, token_ids: Sequences) -> np.ndarray:
        return probabilities(self._forward, token_ids)

    def attention(self, token_ids: Sequences) -> np.ndarray | None:
        if self.model.name != "whole":
            return step_attention(self.model, token_ids.row(0))
        frozen, top = (layer for layer in self.model.layers if isinstance(layer, keras.Model))
        return step_attention(top, np.asarray(frozen(token_ids.pad(np.array([0]))))[0])

    def save(self, folder: Path) -> None:
        self.model.save(folder / NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_network(folder))

    def __reduce__(self) -> tuple[object, ...]:
        return KerasNetwork, (self.model,)

    @cached_property
    def _forward(self) -> Forward:
        return Forward(self.model)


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

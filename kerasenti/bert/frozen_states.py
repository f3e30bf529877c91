"""The outputs of BERT's frozen layers, computed once and shared by epochs, folds and sweep points."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kerasenti.backend import keras
from kerasenti.bert.cache import BlobCache
from kerasenti.bert.encoder import load_encoder
from kerasenti.bert.hub import Pretrained
from kerasenti.layers.fast import accelerated
from kerasenti.networks.inference import Forward, run_batches
from kerasenti.runtime.batches import Sequences
from kerasenti.support import progress

_BATCH_TOKENS = 2048


class FrozenStates:
    """The states after the first `layers` layers, kept on disk as 16-bit floats.

    Rows that do not fit under the cache's cap are computed again at each use. `precision` is that of the
    layers' matrix products.
    """

    def __init__(self, pretrained: Pretrained, layers: int, precision: str = "float32") -> None:
        self._pretrained, self._layers, self._precision = pretrained, layers, precision
        self._cache = BlobCache("states")

    @cached_property
    def encoder(self) -> keras.Model:
        """Loaded only when something is missing, or for prediction."""
        encoder = load_encoder(self._pretrained, self._layers)
        encoder.trainable = False
        return encoder

    def prepare(self, rows: Sequence[np.ndarray]) -> None:
        """Fill the cache for these rows of ids.

        The batches depend on the set of rows alone, not on their order or on what is already there,
        so an interrupted run and every fold of a study get the same bits.
        """
        by_key = dict(sorted({self._key(ids): ids for ids in rows}.items()))
        keys, data = list(by_key), Sequences.of(list(by_key.values()))
        with self._cache.lock:
            missing = np.array(self._cache.missing(keys))
            if not missing.any():
                return
            with progress.bar("Running BERT's frozen layers", int(data.lengths[missing].sum())) as advance:
                for batch, states in run_batches(self._forward, data, _BATCH_TOKENS, missing):
                    new = [(row, state) for row, state in zip(batch, states, strict=True) if missing[row]]
                    if not self._cache.put(
                        (keys[row], _packed(state[: data.lengths[row]])) for row, state in new
                    ):
                        progress.say(
                            "The cache is full, so the rest is computed at every epoch. "
                            "See KERASENTI_CACHE_GB."
                        )
                        return
                    advance(sum(data.lengths[row] for row, _ in new))

    def sequences(self, rows: Sequence[np.ndarray]) -> Sequences:
        def states(row: int) -> np.ndarray:
            ids = rows[row]
            packed = self._cache.get(self._key(ids))
            if packed is None:
                _, computed = next(run_batches(self._forward, Sequences.of([ids])))
                packed = _packed(computed[0, : len(ids)])
            return np.frombuffer(packed, "<f2").reshape(len(ids), -1)

        return Sequences(Sequences.of(rows).lengths, states)

    def close(self) -> None:
        self._cache.close()

    @cached_property
    def _forward(self) -> Forward:
        return Forward(accelerated(self.encoder, self._precision))

    def _key(self, ids: np.ndarray) -> str:
        row = hashlib.sha256(ids.tobytes()).hexdigest()[:32]
        return f"{self._pretrained.fingerprint} {self._layers} {self._precision} {row}"


def _packed(states: np.ndarray) -> bytes:
    return states.astype("<f2").tobytes()

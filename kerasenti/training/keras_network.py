"""A trained network that Keras runs. It is exported when it is saved, pickled, or inherited by a fork."""

import os
import threading
import weakref
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from kerasenti.backend import explicit_masks, keras, seeded
from kerasenti.layers.fast import accelerated
from kerasenti.layers.probes import with_attention
from kerasenti.networks.inference import Forward, as_inputs, probabilities
from kerasenti.runtime.batches import Sequences
from kerasenti.runtime.network_outputs import token_attention
from kerasenti.runtime.onnx_network import KERAS_FILE, OnnxNetwork
from kerasenti.support.errors import KerasentiError
from kerasenti.support.progress import say
from kerasenti.training.export import export, export_archive
from kerasenti.training.keras_archive import KerasArchive
from kerasenti.training.new_process import forked_after_keras, in_new_process

_lock = threading.RLock()  # Keras does not build or trace models safely in several threads.
_networks: weakref.WeakSet[KerasNetwork] = weakref.WeakSet()


class KerasNetwork:
    """A network that predicts with Keras or, in a forked process, where Keras would hang, with its export.

    Args:
        model: The network in its plain form, or a function that gives it. A study never needs BERT's
            frozen layers once their outputs are cached.
        fixed_length: The length to which all rows are padded, if the network needs that.
        int8: Whether BERT's Dense layers may multiply 8-bit integers in the export.
    """

    def __init__(
        self,
        model: keras.Model | Callable[[], keras.Model],
        fixed_length: int | None = None,
        int8: bool = False,
    ) -> None:
        self._source, self._fixed_length, self._int8 = model, fixed_length, int8
        self._model = model if isinstance(model, keras.Model) else None
        self._process = None if isinstance(model, KerasArchive) and forked_after_keras() else os.getpid()
        self._forward: Forward | None = None
        self._probed: keras.Model | None = None
        self._portable: OnnxNetwork | KerasArchive | None = None
        self._portable_checksum: int | None = None
        _networks.add(self)

    @property
    def runs_here(self) -> bool:
        """Whether Keras can run the network in this process."""
        return self._process == os.getpid()

    @property
    def model(self) -> keras.Model:
        with _lock:
            if self._model is None:
                with seeded(0):
                    self._model = self._source()
            return self._model

    def probabilities(self, token_ids: Sequences) -> np.ndarray:
        if self.runs_here:
            with _lock:
                return probabilities(self._compiled(), token_ids)
        if isinstance(portable := self.portable(), OnnxNetwork):
            return portable.probabilities(token_ids)
        return in_new_process(self.probabilities, token_ids)

    def attention(self, token_ids: Sequences) -> np.ndarray | None:
        if self.runs_here:
            batch = token_ids.pad(np.array([0]))
            with _lock, explicit_masks():
                if self._probed is None:
                    with seeded(0):
                        self._probed = with_attention(self.model)
                outputs = self._probed(as_inputs(self._probed, batch), training=False)
            return token_attention(outputs, token_ids.lengths[0], batch[0].shape[1])
        if isinstance(portable := self.portable(), OnnxNetwork):
            return portable.attention(token_ids)
        return in_new_process(self.attention, token_ids)

    def save(self, folder: Path) -> None:
        portable = self.portable()
        if isinstance(portable, OnnxNetwork):
            portable.save(folder)
            return
        (folder / KERAS_FILE).write_bytes(portable.contents)
        if self.runs_here:
            try:
                KerasArchive(portable.contents)()
            except KerasentiError as error:
                say(f"The network is saved, but the checkpoint will not load as it is. {error}")

    def portable(self) -> OnnxNetwork | KerasArchive:
        """The network in a form that another process can use: its export if possible, or its Keras file."""
        with _lock:
            if self.runs_here:
                checksum = _checksum(self.model)  # The user may have changed the weights of `network_`.
                if self._portable is None or checksum != self._portable_checksum:
                    with seeded(0):
                        self._portable, self._portable_checksum = self._export(), checksum
            elif self._portable is None:
                if not isinstance(self._source, KerasArchive):
                    raise KerasentiError(
                        "This network can be neither exported nor saved, so a forked process cannot use it. "
                        "Use threads, or give each layer of your own a get_config method."
                    )
                try:
                    self._portable = in_new_process(
                        export_archive, self._source, self._fixed_length, backend="tensorflow"
                    )
                except KerasentiError:
                    self._portable = self._source
            return self._portable

    def __reduce__(self) -> tuple[object, ...]:
        portable = self.portable()
        if isinstance(portable, OnnxNetwork):
            return portable.__reduce__()
        return _unexportable, (portable, self._fixed_length)

    def _compiled(self) -> Forward:
        if self._forward is None:
            with seeded(0):
                self._forward = Forward(accelerated(self.model))
        return self._forward

    def _export(self) -> OnnxNetwork | KerasArchive:
        """A user's layer can make either step fail, with an error of any type."""
        archive, unsaved = None, ""
        try:
            archive = KerasArchive.of(self.model)
        except Exception as error:
            unsaved = _summary(error)
        try:
            exported = export(self.model, archive, self._fixed_length, self._int8)
        except Exception as error:
            if archive is None:
                raise KerasentiError(
                    f"The network can be neither exported to ONNX ({_summary(error)}) nor saved by Keras "
                    f"({unsaved}). Give each layer of your own a get_config method."
                ) from error
            say(
                "The network cannot be exported to ONNX, so it will predict with Keras, which starts more "
                f"slowly and needs the full install. The cause: {_summary(error)}"
            )
            return archive
        if archive is None:
            say(f"Keras cannot save the network, so only its ONNX export is kept. The cause: {unsaved}")
        return exported


def _unexportable(archive: KerasArchive, fixed_length: int | None) -> KerasNetwork:
    """Unpickles a network. Keras must not run yet: this may be a forked process."""
    network = KerasNetwork(archive, fixed_length)
    network._portable = archive
    return network


def _checksum(model: keras.Model) -> int:
    checksum = 0
    for weight in model.weights:
        checksum = zlib.crc32(np.ascontiguousarray(weight.numpy()).data, checksum)
    return checksum


def _summary(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


def _before_fork() -> None:
    """A forked process cannot run Keras, so it cannot export either. That is done here, once per network."""
    _lock.acquire()
    for network in list(_networks):
        if network.runs_here:
            with suppress(KerasentiError):  # The child raises it, if it uses this network.
                network.portable()


def _after_fork_in_child() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=lambda: _lock.release(), after_in_child=_after_fork_in_child
    )

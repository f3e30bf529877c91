"""A network's `.keras` file, held in memory."""

import io
import pickle
import struct
import tempfile
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cloudpickle
import h5py

import kerasenti.layers  # noqa: F401 - registers our layers
from kerasenti.backend import explicit_masks, keras, seeded
from kerasenti.runtime.onnx_network import KERAS_FILE
from kerasenti.support.errors import KerasentiError

_ZIP_HEADER = struct.Struct("<26x2H")  # It ends in the lengths of the two fields that follow it.


@dataclass(frozen=True)
class KerasArchive:
    """Calling this gives the model.

    Args:
        contents: The file's bytes.
        own_layers: The user's layer classes, pickled, if this program made the model. A file from a
            checkpoint has none, and is opened in Keras's safe mode, which runs no code from it.
    """

    contents: bytes
    own_layers: bytes | None = None

    @classmethod
    def of(cls, model: keras.Model) -> Self:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            model.save(Path(folder, KERAS_FILE))
            contents = Path(folder, KERAS_FILE).read_bytes()
        try:
            return cls(contents, cloudpickle.dumps(_own_layers(model)))
        except pickle.PicklingError, TypeError:
            return cls(contents)

    def __call__(self) -> keras.Model:
        own = pickle.loads(self.own_layers) if self.own_layers else None
        with tempfile.TemporaryDirectory() as folder, explicit_masks(), seeded(0):
            path = Path(folder, KERAS_FILE)
            path.write_bytes(self.contents)
            try:
                return keras.saving.load_model(path, own, compile=False, safe_mode=own is None)
            except (TypeError, ValueError, NotImplementedError) as error:
                raise KerasentiError(
                    "Keras cannot rebuild the network without running code from it. A layer of your own must "
                    "be registered with keras.saving.register_keras_serializable and imported first; Lambda "
                    f"layers are refused. Keras said: {str(error)[:200]}"
                ) from error

    def weight_offsets(self, least_bytes: int) -> dict[tuple[int, int], int]:
        """Where each large weight starts in the file, by its size and CRC-32.

        The file is an uncompressed ZIP archive around an HDF5 file, so each weight's bytes lie together.
        """
        with zipfile.ZipFile(io.BytesIO(self.contents)) as members:
            member = members.getinfo("model.weights.h5")
            if member.compress_type != zipfile.ZIP_STORED:
                return {}
            start = member.header_offset + _ZIP_HEADER.size
            start += sum(_ZIP_HEADER.unpack_from(self.contents, member.header_offset))
        view, offsets = memoryview(self.contents), {}

        def note(_: str, item: h5py.HLObject) -> None:
            if isinstance(item, h5py.Dataset) and item.nbytes >= least_bytes and item.id.get_offset():
                offset = start + item.id.get_offset()
                offsets[item.nbytes, zlib.crc32(view[offset : offset + item.nbytes])] = offset

        with h5py.File(io.BytesIO(view[start : start + member.file_size])) as weights:
            weights.visititems(note)
        return offsets


def _own_layers(model: keras.Model) -> dict[str, type]:
    """The classes in `model` that are neither Keras's nor ours, by the names that its file gives them."""
    found = {}
    for layer in model._flatten_layers():
        if type(layer).__module__.partition(".")[0] not in ("keras", "kerasenti"):
            found[keras.saving.get_registered_name(type(layer))] = type(layer)
    return found

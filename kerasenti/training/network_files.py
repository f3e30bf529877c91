"""Opens a checkpoint's network in ONNX Runtime or in Keras. Keras is imported only when it is needed."""

from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import kerasenti.training.new_process  # noqa: F401 - it must see every fork from here on
from kerasenti.runtime.network import Network
from kerasenti.runtime.onnx_network import GRAPH_FILE, KERAS_FILE, OnnxNetwork
from kerasenti.support.errors import KerasentiError

_rebuilt: WeakKeyDictionary[OnnxNetwork, Any] = WeakKeyDictionary()


def open_network(folder: Path) -> Network:
    """The network in a checkpoint's folder: its export if it has one, or else its Keras file."""
    if (folder / GRAPH_FILE).is_file():
        return OnnxNetwork.load(folder)
    network = _in_keras((folder / KERAS_FILE).read_bytes(), "This checkpoint has no ONNX export, and")
    if network.runs_here:
        _ = network.model  # A file that Keras refuses is reported now, and not at the first prediction.
    return network


def exported(network: Network) -> Network:
    """The network in the form that a fitted classifier keeps."""
    return network


def keras_model(network: Any) -> Any:
    """The network as a `keras.Model`. That of an export is a copy: changing it changes no prediction."""
    if not isinstance(network, OnnxNetwork):
        return network.model
    if KERAS_FILE not in network.files:
        raise KerasentiError(f"This model has only its ONNX export, and no {KERAS_FILE}. Train it again.")
    if network not in _rebuilt:
        _rebuilt[network] = _in_keras(network.files[KERAS_FILE], "The network's Keras model").model
    return _rebuilt[network]


def _in_keras(contents: bytes, subject: str) -> Any:
    try:
        from kerasenti.training.keras_archive import KerasArchive
        from kerasenti.training.keras_network import KerasNetwork
    except ModuleNotFoundError as error:
        raise KerasentiError(
            f"{subject} needs the package {error.name}, which is not installed. Use the full install of "
            "kerasenti. Loading and saving a checkpoint there adds its export."
        ) from error
    return KerasNetwork(KerasArchive(contents))

"""Moves a network between Keras and ONNX Runtime. Keras is imported only when a network needs it."""

from pathlib import Path
from typing import Any

from kerasenti.runtime.network import Network


def open_network(folder: Path) -> Network:
    """The network in a checkpoint's folder."""
    from kerasenti.training.keras_network import KerasNetwork

    return KerasNetwork.load(folder)


def exported(network: Network) -> Network:
    """The network in the form that a fitted classifier keeps."""
    return network


def keras_model(network: Network) -> Any:
    """The network as a `keras.Model`."""
    return network.model  # type: ignore[attr-defined]

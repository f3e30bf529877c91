"""What a predictor needs of a trained network, whether ONNX Runtime or Keras runs it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from kerasenti.runtime.batches import Sequences


class Network(Protocol):
    def probabilities(self, token_ids: Sequences) -> np.ndarray:
        """A row for each sequence, in their order. The last axis has a probability for each class."""
        ...

    def attention(self, token_ids: Sequences) -> np.ndarray | None:
        """The attention on each token of the first sequence, or None if the network has none over tokens."""
        ...

    def save(self, folder: Path) -> None: ...


# Opens the network in a checkpoint's folder. It comes from the caller, since some networks need Keras.
OpenNetwork = Callable[[Path], Network]

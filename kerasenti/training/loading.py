"""Opens a checkpoint. This is above `runtime`, because an older or unexported network needs Keras."""

import os
from typing import Any

from kerasenti.runtime.trained import Trained, TrainedAspectModel, TrainedModel, open_checkpoint
from kerasenti.support.errors import KerasentiError
from kerasenti.training.network_files import open_network

# A checkpoint's path, a fitted SentimentClassifier or AspectClassifier, or the trained model inside one.
ModelOrPath = Any


def load_any(model: ModelOrPath) -> TrainedModel | TrainedAspectModel:
    """The trained model, of either kind."""
    if isinstance(model, str | os.PathLike):
        return open_checkpoint(model, open_network)
    trained = model if isinstance(model, Trained) else getattr(model, "trained_", None)
    if not isinstance(trained, TrainedModel | TrainedAspectModel):
        raise KerasentiError(f"Give a checkpoint's path or a fitted model; received {repr(model)[:100]}.")
    return trained


def load_model(model: ModelOrPath) -> TrainedModel:
    """The trained model, which must give each text one class."""
    trained = load_any(model)
    if not isinstance(trained, TrainedModel):
        raise KerasentiError("That is a dimension-aware model, which is for kerasenti aspects and evaluate.")
    return trained

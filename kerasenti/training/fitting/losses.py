"""The setting `loss`, the form of targets that each loss expects, and accuracy for any of those forms."""

from typing import Any

from kerasenti.backend import Tensor, keras, ops
from kerasenti.settings.keras_objects import Blueprint

_FOCAL_GAMMA = 2.0


def make_loss(setting: str | Blueprint, outputs: int) -> Any:
    """The loss for a network with `outputs` units in its last layer. One unit is a sigmoid."""
    if isinstance(setting, Blueprint):
        return setting.make()
    if setting == "crossentropy":
        return "binary_crossentropy" if outputs == 1 else "categorical_crossentropy"
    if setting == "focal":
        # (1 - p)^gamma * -log(p), where p is the true class's probability. `class_weight` weighs classes.
        if outputs == 1:
            return keras.losses.BinaryFocalCrossentropy(gamma=_FOCAL_GAMMA)
        return keras.losses.CategoricalFocalCrossentropy(alpha=1.0, gamma=_FOCAL_GAMMA)
    return keras.losses.get(setting)


def class_probabilities(outputs: Tensor) -> Tensor:
    """One probability per class, from a softmax or from a single sigmoid unit."""
    return ops.concatenate([1 - outputs, outputs], axis=-1) if outputs.shape[-1] == 1 else outputs


def as_expected_by(loss: Any, classes: Tensor, outputs: Tensor) -> tuple[Tensor, Tensor]:
    """`(y_true, y_pred)` for `loss`, from class numbers and the network's outputs.

    A sparse loss gets class numbers. Otherwise a sigmoid unit gets 0 or 1, and a softmax one-hot vectors.
    """
    name = (loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)).lower()
    if "sparse" in name:
        return classes, class_probabilities(outputs)
    if "categorical" in name:
        outputs = class_probabilities(outputs)
    if outputs.shape[-1] == 1:
        return ops.expand_dims(ops.cast(classes, "float32"), -1), outputs
    return ops.one_hot(classes, outputs.shape[-1]), outputs


class Accuracy(keras.metrics.SparseCategoricalAccuracy):
    """Plain accuracy, from what `as_expected_by` gives. Rows of weight 0 are left out."""

    def __init__(self) -> None:
        super().__init__(name="accuracy")

    def update_state(self, y_true: Tensor, y_pred: Tensor, sample_weight: Tensor = None) -> None:
        if len(y_true.shape) == len(y_pred.shape):
            y_true = ops.argmax(class_probabilities(y_true), axis=-1)
        counted = None if sample_weight is None else ops.cast(sample_weight > 0, "float32")
        super().update_state(y_true, class_probabilities(y_pred), counted)

"""The objective of every classifier: weighted cross-entropy."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, ops
from kerasenti.networks.inference import BATCH_TOKENS, as_classes, probabilities
from kerasenti.runtime.batches import Sequences, pad_like
from kerasenti.support.metrics import log_loss
from kerasenti.training.epochs import Objective
from kerasenti.training.steps import Forward


@dataclass(frozen=True)
class Examples:
    """Rows with their class numbers and weights. Several outputs a row make both two-dimensional."""

    data: Sequences
    targets: np.ndarray
    weights: np.ndarray


class Classification(Objective):
    """Learns `parts["train"]`, and scores the other parts after each epoch.

    A "test" part is only recorded: `tested` has its probabilities after each epoch.
    """

    def __init__(
        self, forward: Forward, parts: Mapping[str, Examples], batch_size: int, max_tokens: int = BATCH_TOKENS
    ) -> None:
        self._forward, self._parts, self._max_tokens = forward, parts, max_tokens
        self.tested: list[np.ndarray] = []
        self._train, self._size = parts["train"], batch_size
        self.lengths, self._total_weight = self._train.data.lengths, float(self._train.weights.sum())

    @staticmethod
    def loss(outputs: Tensor, *targets: Tensor) -> Tensor:
        classes, weights = targets
        if outputs.shape[-1] == 1:
            losses = ops.binary_crossentropy(ops.expand_dims(ops.cast(classes, "float32"), -1), outputs)[
                ..., 0
            ]
        else:
            losses = ops.categorical_crossentropy(ops.one_hot(classes, outputs.shape[-1]), outputs)
        return ops.sum(losses * weights)

    def batch(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
        inputs = self._train.data.pad(rows, fixed_shapes=not ON_TENSORFLOW)
        # Dividing by the full size gives a row the same say in a short batch as in any other.
        targets = (
            self._train.targets[rows].astype(np.int32),
            (self._train.weights[rows] / self._size).astype(np.float32),
        )
        return inputs, [pad_like(array, inputs[0]) for array in targets]

    def tally(self, rows: np.ndarray, loss: float, outputs: Tensor) -> dict[str, float]:
        hits = (as_classes(np.asarray(outputs)[: len(rows)]).argmax(-1) == self._train.targets[rows]).sum()
        return {
            "train_loss": loss * self._size / self._total_weight,
            "train_accuracy": float(hits / self._train.targets.size),
        }

    def evaluate(self) -> dict[str, float]:
        scores = {}
        for name, part in self._parts.items():
            if name != "train":
                predicted = probabilities(self._forward, part.data, self._max_tokens)
                if name == "test":
                    self.tested.append(predicted)
                scores[f"{name}_loss"] = log_loss(part.targets, predicted, part.weights)
                scores[f"{name}_accuracy"] = float((predicted.argmax(-1) == part.targets).mean())
        return scores

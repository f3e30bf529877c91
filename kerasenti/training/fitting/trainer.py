"""The Keras model that `fit` is called on."""

from typing import Any

from kerasenti.backend import Tensor, keras, ops
from kerasenti.training.fitting.losses import as_expected_by
from kerasenti.training.fitting.tracing import TracedOnce


class Trainer(TracedOnce):
    """A classifier's layers, trained on batches of `(inputs, class numbers, sample weights)`.

    Args:
        fast: The network to run.
        plain: The network with the same variables that callbacks such as `ModelCheckpoint` save.
        batch_size: The number of rows in a full batch.
    """

    def __init__(self, fast: keras.Model, plain: keras.Model, batch_size: int) -> None:
        super().__init__(tuple(fast.inputs), fast.outputs[0], name=fast.name)
        self.batch_size = batch_size
        self.mean_loss = keras.metrics.Mean(name="loss")
        self.save_as(plain)

    def save_as(self, plain: keras.Model) -> None:
        self.save, self.save_weights, self.load_weights = plain.save, plain.save_weights, plain.load_weights

    def compute_loss(
        self, x: Any, y: Tensor, y_pred: Tensor, sample_weight: Tensor, training: bool = True
    ) -> Tensor:
        if sample_weight is None:
            sample_weight = ops.ones_like(y, "float32")
        loss = self.batch_loss(x, y, y_pred, sample_weight)
        # The logged loss is the weighted mean over rows, however they were batched.
        mean_weight = ops.mean(sample_weight)
        self.mean_loss.update_state(
            ops.divide_no_nan(loss, mean_weight), sample_weight=ops.sum(sample_weight)
        )
        return loss * self.fullness(y)

    def batch_loss(self, x: Any, y: Tensor, y_pred: Tensor, sample_weight: Tensor) -> Tensor:
        """The compiled loss and the layers' own losses."""
        return super().compute_loss(x, *as_expected_by(self.loss, y, y_pred), sample_weight)

    def fullness(self, y: Tensor) -> Tensor:
        """Long reviews come in small batches. Times this, a row counts as much there as in any other."""
        return ops.cast(ops.shape(y)[0], "float32") / self.batch_size

    def compute_metrics(self, x: Any, y: Tensor, y_pred: Tensor, sample_weight: Tensor) -> dict[str, Tensor]:
        return super().compute_metrics(x, *as_expected_by(self.loss, y, y_pred), sample_weight)

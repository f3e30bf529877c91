"""Adversarial training by the fast gradient method (after Miyato, Dai and Goodfellow, 2017)."""

from typing import Any

from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops
from kerasenti.training.fitting.trainer import Trainer


class AdversarialTrainer(Trainer):
    """Learns each batch twice: as it is, and with its vectors moved the way that raises the loss most.

    The perturbation is r = epsilon * g / ||g||, where g is the loss's gradient with respect to the
    vectors. The gradients of the two passes are added.

    Args:
        fast: As for `Trainer`.
        plain: As for `Trainer`.
        batch_size: As for `Trainer`.
        epsilon: The norm of the perturbation.
        table: The variable with the word vectors. With None, the network's input is vectors, such as
            BERT's states, and each review gets a perturbation of its own.
    """

    def __init__(
        self, fast: keras.Model, plain: keras.Model, batch_size: int, epsilon: float, table: Any = None
    ) -> None:
        super().__init__(fast, plain, batch_size)
        self.epsilon = epsilon
        self._table = lambda: table  # As an attribute, Keras would list the variable twice.

    def train_step(self, *arguments: Any) -> Any:
        return self._step_on_tensorflow(*arguments) if ON_TENSORFLOW else self._step_on_jax(*arguments)

    def _perturbation(self, gradient: Tensor) -> Tensor:
        axes = (1, 2) if self._table() is None else None
        squared_norm = ops.sum(ops.square(gradient), axis=axes, keepdims=True)
        return gradient * (self.epsilon * ops.rsqrt(squared_norm + 1e-30))

    def _step_on_tensorflow(self, data: Any) -> dict[str, Tensor]:
        import tensorflow as tf

        x, y, sample_weight = data
        table, weights = self._table(), [variable.value for variable in self.trainable_variables]
        vectors = x[0] if table is None else table.value
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            y_pred = self(x, training=True)
            loss = self.optimizer.scale_loss(self.compute_loss(x, y, y_pred, sample_weight))
        gradients, direction = tape.gradient(loss, (weights, vectors))

        if table is None:
            x = (vectors + self._perturbation(direction), *x[1:])
        else:
            # Only the rows of this batch's words are moved, which is far quicker than the whole table.
            words, direction = _by_row(direction)
            original = tf.gather(vectors, words)
            vectors.scatter_add(tf.IndexedSlices(self._perturbation(direction), words))
        with tf.GradientTape() as tape:
            loss = self.batch_loss(x, y, self(x, training=True), sample_weight) * self.fullness(y)
            loss = self.optimizer.scale_loss(loss)
        further = tape.gradient(loss, weights)
        if table is not None:
            vectors.scatter_update(tf.IndexedSlices(original, words))

        self.optimizer.apply(list(map(_add, gradients, further, strict=True)), self.trainable_variables)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def _step_on_jax(self, state: Any, data: Any) -> Any:
        import jax

        weights, others, optimizer_state, metrics_state = state
        x, y, sample_weight = data
        table = self._table()

        def moved(variables: list[Any], values: list[Tensor], shift: Tensor) -> list[Tensor]:
            return [
                value + shift if v is table else value for v, value in zip(variables, values, strict=True)
            ]

        def loss(weights: list[Tensor], shift: Tensor, others: list[Tensor]) -> Any:
            return self.compute_loss_and_updates(
                moved(self.trainable_variables, weights, shift),
                moved(self.non_trainable_variables, others, shift),
                metrics_state,
                (x[0] + shift, *x[1:]) if table is None else x,
                y,
                sample_weight,
                training=True,
                optimizer_variables=optimizer_state,
            )

        def but_for_the_table(new: list[Tensor]) -> list[Tensor]:
            rows = zip(self.non_trainable_variables, others, new, strict=True)
            return [old if variable is table else value for variable, old, value in rows]

        no_shift = ops.zeros((x[0] if table is None else table).shape)
        (gradients, direction), (_, y_pred, updated, new_metrics) = jax.grad(loss, (0, 1), has_aux=True)(
            weights, no_shift, others
        )
        further, (_, _, updated, _) = jax.grad(loss, has_aux=True)(
            weights, self._perturbation(direction), updated
        )
        weights, optimizer_state = self.optimizer.stateless_apply(
            optimizer_state, list(map(ops.add, gradients, further, strict=True)), weights
        )
        with keras.StatelessScope(list(zip(self.metrics_variables, new_metrics, strict=True))) as scope:
            logs = self.compute_metrics(x, y, y_pred, sample_weight)
        new_metrics = [scope.get_current_value(variable) for variable in self.metrics_variables]
        return logs, (weights, but_for_the_table(updated), optimizer_state, new_metrics)


def _by_row(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct rows of a table that a gradient touches, and the gradient of each."""
    import tensorflow as tf

    if not isinstance(gradient, tf.IndexedSlices):
        return tf.range(tf.shape(gradient)[0]), gradient
    rows, places = tf.unique(gradient.indices)
    return rows, tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))


def _add(first: Tensor, second: Tensor) -> Tensor:
    """The sum of two gradients, which stays sparse if they are."""
    import tensorflow as tf

    if isinstance(first, tf.IndexedSlices):
        values, rows = (
            tf.concat([first.values, second.values], 0),
            tf.concat([first.indices, second.indices], 0),
        )
        return tf.IndexedSlices(values, rows, first.dense_shape)
    return None if first is None else first + second

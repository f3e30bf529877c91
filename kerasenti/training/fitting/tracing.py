"""Makes TensorFlow trace a model's steps once, for batches of every shape."""

from collections.abc import Callable
from typing import Any

from kerasenti.backend import ON_TENSORFLOW, keras


class TracedOnce(keras.Model):
    """Keras traces a step for the first batch's own shape, and again as the size or the length changes.

    Each trace of a recurrent network takes about a second, which is much of a short run.
    """

    def make_train_function(self, force: bool = False) -> None:
        if not ON_TENSORFLOW or self.run_eagerly:
            super().make_train_function(force)
        elif force or self.train_function is None:
            self.train_function: Any = _for_any_shape(self.train_step)

    def make_test_function(self, force: bool = False) -> None:
        if not ON_TENSORFLOW or self.run_eagerly:
            super().make_test_function(force)
        elif force or self.test_function is None:
            self.test_function: Any = _for_any_shape(self.test_step)


def _for_any_shape(step: Callable[[Any], Any]) -> Callable[[Any], Any]:
    import tensorflow as tf

    function = tf.function(step, autograph=False)
    graphs: dict[Any, Any] = {}

    def on_next_batch(iterator: Any) -> Any:
        batch, signature = next(iterator), tuple(tf.nest.flatten(iterator.element_spec))
        if signature not in graphs:
            graphs[signature] = function.get_concrete_function(iterator.element_spec)
        return graphs[signature](batch)

    return on_next_batch

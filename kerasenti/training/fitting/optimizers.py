"""The setting `optimizer`: a faster Adam, and a rate of its own for some variables."""

import re
from collections.abc import Sequence
from typing import Any

from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops
from kerasenti.settings.keras_objects import Blueprint, not_decayed

_NOT_DECAYED = ["bias", "gamma", "beta"]


class FusedAdam(keras.optimizers.Adam):
    """Keras's Adam, through TensorFlow's fused kernel.

    Keras's own passes over each weight a dozen times, which dominates when an embedding table is
    trained. The kernel makes one pass. It has no `amsgrad`. JAX fuses Keras's own by itself.
    """

    def build(self, variables: Sequence[Any]) -> None:
        if self.built:
            return
        keras.optimizers.Optimizer.build(self, variables)
        self.momentums, self.velocities = self.add_optimizer_variables(variables, ["momentum", "velocity"])

    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        import tensorflow as tf

        number, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, "float32")
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self.momentums[number].value.handle,
            v=self.velocities[number].value.handle,
            beta1_power=tf.pow(self.beta_1, step),
            beta2_power=tf.pow(self.beta_2, step),
            lr=tf.convert_to_tensor(learning_rate),
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=tf.convert_to_tensor(gradient),
        )


def make_optimizer(setting: str | Blueprint, learning_rate: Any, weight_decay: float = 0.0) -> Any:
    """A new optimizer.

    An object keeps its own decay, and its own rate unless `learning_rate` is a schedule.
    """
    if isinstance(setting, Blueprint):
        optimizer = setting.make()
        if not isinstance(learning_rate, float):
            optimizer.learning_rate = learning_rate
        return optimizer
    # In Keras every optimizer's weight decay is decoupled, so AdamW is Adam with a decay.
    if ON_TENSORFLOW and setting in ("adam", "adamw"):
        kind = FusedAdam
    else:
        kind = next(kind for name, kind in vars(keras.optimizers).items() if name.lower() == setting)
    optimizer = kind(learning_rate=learning_rate, weight_decay=weight_decay or None)
    optimizer.exclude_from_weight_decay(var_names=_NOT_DECAYED)
    return optimizer


def use_dense_gradients(optimizer: Any) -> None:
    """On TensorFlow an embedding's gradient is sparse, with a slice for each use of a word.

    Keras's optimizers square the slices before adding them, and so take other steps than they do on JAX.
    """
    import tensorflow as tf

    apply = optimizer.apply

    def apply_dense(gradients: Sequence[Tensor], variables: Any = None) -> None:
        apply([None if each is None else tf.convert_to_tensor(each) for each in gradients], variables)

    optimizer.apply = apply_dense


def scale_rate(optimizer: Any, variables: Sequence[Any], factor: float) -> None:
    """Make any optimizer, not yet built, train `variables` at `factor` times its learning rate."""
    scaled = {id(variable.value if ON_TENSORFLOW else variable): variable.name for variable in variables}
    update_step, decay, exempt = optimizer.update_step, optimizer.weight_decay, not_decayed(optimizer)
    optimizer.exclude_from_weight_decay(variables, exempt)  # Keras would decay them at the full rate.

    def scaled_update_step(gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        if id(variable) in scaled:
            learning_rate = ops.multiply(learning_rate, factor)
            if decay and not any(re.search(pattern, scaled[id(variable)]) for pattern in exempt):
                optimizer.assign_sub(variable, variable * (decay * learning_rate))
        update_step(gradient, variable, learning_rate)

    optimizer.update_step = scaled_update_step

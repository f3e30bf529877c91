"""For each backend, one compiled forward pass and one compiled training step.

On TensorFlow each is traced once, for any batch size and length. JAX compiles once per shape.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, explicit_masks, keras, ops
from kerasenti.networks.inference import Forward  # noqa: F401

Arrays = Sequence[np.ndarray]
Loss = Callable[..., Tensor]
Adversary = tuple[Any, float]

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7


def _traced(function: Callable[..., Any], sequences: int) -> Callable[..., Any]:
    """Trace at the first call, with free rows, and with free steps in the first `sequences` arguments."""
    import tensorflow as tf

    graph = None

    def call(*arrays: np.ndarray) -> Any:
        nonlocal graph
        if graph is None:
            free = [2 if number < sequences else 1 for number in range(len(arrays))]
            specs = [
                tf.TensorSpec([None] * n + list(array.shape[n:]), array.dtype)
                for array, n in zip(arrays, free, strict=True)
            ]
            with explicit_masks():
                graph = tf.function(function, autograph=False).get_concrete_function(*specs)
        return graph(*map(tf.constant, arrays))

    return call


def _values(variables: Sequence[Any]) -> list[Tensor]:
    return [variable.value for variable in variables]


class AdamStep:
    """One step of Adam, with Keras's constants, on `loss(outputs, *targets)` and the layers' own losses.

    Keras's Adam passes over each weight a dozen times, which dominates when an embedding table is
    trained. TensorFlow's fused kernel makes one pass. `scales` multiplies the learning rate of each
    trainable variable. `step_targets` says that the targets have one value per token.

    `adversary` is a variable and a distance. The gradient is then taken a second time, with that variable
    moved so far up the first gradient, and the two are added (after Miyato, Dai and Goodfellow, 2017).
    """

    def __init__(
        self,
        network: keras.Model,
        loss: Loss,
        scales: Sequence[float] | None = None,
        step_targets: int = 0,
        adversary: Adversary | None = None,
    ) -> None:
        self._network, self._loss = network, loss
        self._weights = network.trainable_variables
        self._scales = scales or [1.0] * len(self._weights)
        pushed, self._distance = adversary or (None, 0.0)
        self._pushed = next((n for n, weight in enumerate(self._weights) if weight is pushed), None)
        self.moments = [keras.Variable("zeros", w.shape, "float32") for w in self._weights for _ in "mv"]
        if ON_TENSORFLOW:
            self._call = _traced(self._on_tensorflow, len(network.inputs) + step_targets)
        else:
            import jax

            self._compiled = jax.jit(self._stateless)
            self._call = self._on_jax

    def __call__(self, inputs: Arrays, targets: Arrays, rate: float, step: int) -> tuple[float, Tensor]:
        """Apply step number `step` (from 1). Returns the loss and the outputs before the update."""
        corrected = rate * np.sqrt(1 - _BETA_2**step) / (1 - _BETA_1**step)
        loss, outputs = self._call(*inputs, *targets, np.array([corrected], np.float32))
        return float(loss), outputs

    def _push(self, gradient: Tensor) -> Tensor:
        return gradient * (self._distance * ops.rsqrt(ops.sum(ops.square(gradient)) + 1e-30))

    def _on_tensorflow(self, *arrays: Tensor) -> tuple[Tensor, Tensor]:
        import tensorflow as tf

        count = len(self._network.inputs)
        weights, moments = _values(self._weights), _values(self.moments)

        def differentiate() -> tuple[Tensor, Tensor, list[Tensor]]:
            with tf.GradientTape() as tape:
                outputs = self._network(list(arrays[:count]), training=True)
                loss = self._loss(outputs, *arrays[count:-1]) + sum(self._network.losses)
            found = tape.gradient(loss, weights, unconnected_gradients="zero")
            return loss, outputs, list(map(tf.convert_to_tensor, found))

        loss, outputs, gradients = differentiate()
        if self._pushed is not None:
            weights[self._pushed].assign_add(push := self._push(gradients[self._pushed]))
            gradients = list(map(tf.add, gradients, differentiate()[2]))
            weights[self._pushed].assign_sub(push)
        rows = zip(weights, moments[::2], moments[1::2], gradients, self._scales, strict=True)
        for weight, m, v, gradient, scale in rows:
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=m.handle,
                v=v.handle,
                beta1_power=0.0,  # The rate comes with its bias correction.
                beta2_power=0.0,
                lr=arrays[-1][0] * scale,
                beta1=_BETA_1,
                beta2=_BETA_2,
                epsilon=_EPSILON,
                grad=gradient,
            )
        return loss, outputs

    def _on_jax(self, *arrays: np.ndarray) -> tuple[Tensor, Tensor]:
        groups = self._weights, self._network.non_trainable_variables, self.moments
        with explicit_masks():
            loss, outputs, updated = self._compiled(*map(_values, groups), *arrays)
        for variables, values in zip(groups, updated, strict=True):
            for variable, value in zip(variables, values, strict=True):
                variable.assign(value)
        return loss, outputs

    def _stateless(
        self, weights: list[Tensor], others: list[Tensor], moments: list[Tensor], *arrays: Tensor
    ) -> Any:
        import jax

        count = len(self._network.inputs)

        @partial(jax.value_and_grad, has_aux=True)
        def differentiate(weights: list[Tensor], others: list[Tensor]) -> Any:
            outputs, state, losses = self._network.stateless_call(
                weights, others, list(arrays[:count]), training=True, return_losses=True
            )
            return self._loss(outputs, *arrays[count:-1]) + sum(losses), (outputs, state)

        (loss, (outputs, state)), gradients = differentiate(weights, others)
        if self._pushed is not None:
            pushed = list(weights)
            pushed[self._pushed] += self._push(gradients[self._pushed])
            (_, (_, state)), further = differentiate(pushed, state)
            gradients = list(map(ops.add, gradients, further))
        new_weights, new_moments = [], []
        rows = zip(weights, moments[::2], moments[1::2], gradients, self._scales, strict=True)
        for weight, m, v, gradient, scale in rows:
            m += (gradient - m) * (1 - _BETA_1)
            v += (gradient * gradient - v) * (1 - _BETA_2)
            new_weights.append(weight - arrays[-1][0] * scale * m / (ops.sqrt(v) + _EPSILON))
            new_moments += [m, v]
        return loss, outputs, (new_weights, state, new_moments)

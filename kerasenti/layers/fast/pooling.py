"""k-max pooling of all the features at once."""

from collections.abc import Sequence

from kerasenti.backend import Tensor, ops
from kerasenti.layers.convolution import zero_padding
from kerasenti.layers.fast.twin import Twin
from kerasenti.layers.pooling import NEVER_KEPT

_MAX_STEPS = 2.0**22  # Whole numbers this large are still exact as 32-bit floats.


def _insert(descending: Sequence[Tensor], value: Tensor) -> list[Tensor]:
    """One step of an insertion sort, done element by element."""
    merged = []
    for held in descending:
        merged.append(ops.maximum(held, value))
        value = ops.minimum(held, value)
    return [*merged, value]


def _largest(planes: Tensor, k: int) -> Sequence[Tensor]:
    """Element by element, the `k` largest of the planes along axis 0, in descending order."""
    return ops.while_loop(
        lambda step, *best: step < ops.shape(planes)[0],
        lambda step, *best: (step + 1, *_insert(best, planes[step])[:k]),
        (0, *[ops.full_like(planes[0], 2 * NEVER_KEPT)] * k),
    )[1:]


class FlatKMaxPooling(Twin):
    """The twin of `KMaxPooling` for ONNX Runtime. It finds each kept value by one index, and not by three."""

    def positions(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        return self.plain.positions(inputs, mask)

    def keep(self, inputs: Tensor, positions: Tensor, mask: Tensor = None) -> Tensor:
        batch, steps, features = ops.shape(inputs)
        rows = ops.reshape(ops.arange(batch, dtype="int32") * steps, (-1, 1, 1))
        kept = ops.take(inputs, (rows + positions) * features + ops.arange(features, dtype="int32"))
        return zero_padding(kept, self.compute_mask(inputs, mask))

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        return self.keep(inputs, self.positions(inputs, mask), mask)


class FastKMaxPooling(FlatKMaxPooling):
    """The twin of `KMaxPooling` for training.

    `top_k` works through the features one by one. These passes take them all at once, and on a CPU core are
    about three times as fast.
    """

    def positions(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        inputs = ops.stop_gradient(inputs)
        if mask is not None:
            inputs += ops.expand_dims(1 - ops.cast(mask, "float32"), -1) * NEVER_KEPT
        planes = ops.transpose(inputs, (1, 0, 2))
        steps, k = ops.shape(planes)[0], self.plain.k
        # Rank by being above the k-th largest value, then by being equal to it, then by being early.
        above = ops.sign(planes - _largest(planes, k)[-1]) * _MAX_STEPS
        ranks = _largest(above - ops.reshape(ops.arange(steps, dtype="float32"), (-1, 1, 1)), k)
        descending: list[Tensor] = []
        for rank in ranks:
            descending = _insert(descending, ops.where(rank > 0, _MAX_STEPS - rank, -rank))
        return ops.cast(ops.stack(descending[::-1], axis=1)[:, :steps], "int32")

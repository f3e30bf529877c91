"""k-max pooling of all the features at once."""

from collections.abc import Sequence

from kerasenti.backend import Tensor, ops
from kerasenti.layers.convolution import zero_padding
from kerasenti.layers.fast.twin import ON_TENSORFLOW_CPU, Twin
from kerasenti.layers.pooling import NEVER_KEPT

_MAX_STEPS = 2.0**22  # Whole numbers this large are still exact as 32-bit floats.
_LARGEST_SORTED_AT_ONCE = 16  # An insertion sort takes k * k operations.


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


def _in_order(positions: Sequence[Tensor], steps: Tensor) -> Tensor:
    """Planes of `(reviews, features)`, sorted element by element, as `(reviews, kept, features)`."""
    descending: list[Tensor] = []
    for plane in positions:
        descending = _insert(descending, plane)
    return ops.cast(ops.stack(descending[::-1], axis=1)[:, :steps], "int32")


def _without_padding(inputs: Tensor, mask: Tensor) -> Tensor:
    if mask is None:
        return inputs
    return inputs + ops.expand_dims(1 - ops.cast(mask, "float32"), -1) * NEVER_KEPT


class FlatKMaxPooling(Twin):
    """The twin of `KMaxPooling` for ONNX Runtime.

    It puts the kept steps of all the features in order at once, and finds each kept value by one index.
    """

    def positions(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        steps, k = ops.shape(inputs)[1], self.plain.k
        if k > _LARGEST_SORTED_AT_ONCE:
            return self.plain.positions(inputs, mask)
        values = ops.transpose(_without_padding(inputs, mask), (0, 2, 1))
        values = ops.pad(
            values, [[0, 0], [0, 0], [0, ops.maximum(k - steps, 0)]], constant_values=2 * NEVER_KEPT
        )
        largest = ops.cast(ops.top_k(values, k, sorted=False)[1], "float32")
        return _in_order(ops.unstack(ops.transpose(largest, (2, 0, 1)), k), steps)

    def keep(self, inputs: Tensor, positions: Tensor, mask: Tensor = None) -> Tensor:
        batch, steps, features = ops.shape(inputs)
        rows = ops.reshape(ops.arange(batch, dtype="int32") * steps, (-1, 1, 1))
        places = (rows + positions) * features + ops.arange(features, dtype="int32")
        kept = ops.reshape(ops.take(inputs, ops.reshape(places, (-1,))), ops.shape(positions))
        return zero_padding(kept, self.compute_mask(inputs, mask))

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        return self.keep(inputs, self.positions(inputs, mask), mask)


class FastKMaxPooling(FlatKMaxPooling):
    """The twin of `KMaxPooling` for training.

    `top_k` works through the features one by one, and this takes them all at once. For TensorFlow on a CPU,
    `largest.py` does the same in compiled code.
    """

    def call(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        if not ON_TENSORFLOW_CPU:
            return super().call(inputs, mask)
        from kerasenti.layers.fast.largest import traced_pooling  # It imports TensorFlow and Numba.

        words = ops.ones_like(inputs[:, :, 0], "bool") if mask is None else ops.cast(mask, "bool")
        kept = traced_pooling(self.plain.k, inputs.shape[-1])(inputs, words)
        kept.set_shape(self.plain.compute_output_shape(inputs.shape))
        return zero_padding(kept, self.compute_mask(inputs, mask))

    def positions(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        planes = ops.transpose(_without_padding(ops.stop_gradient(inputs), mask), (1, 0, 2))
        steps, k = ops.shape(planes)[0], self.plain.k
        # Rank by being above the k-th largest value, then by being equal to it, then by being early.
        above = ops.sign(planes - _largest(planes, k)[-1]) * _MAX_STEPS
        ranks = _largest(above - ops.reshape(ops.arange(steps, dtype="float32"), (-1, 1, 1)), k)
        return _in_order([ops.where(rank > 0, _MAX_STEPS - rank, -rank) for rank in ranks], steps)

"""Batches of like length, so that almost no padding is computed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

# A batch of long reviews has fewer rows, which bounds memory.
MAX_TOKENS = 16_384
_JITTER = 0.05


@dataclass(frozen=True)
class Sequences:
    """Rows of differing length: token ids, or one vector per token. `row` may read from disk."""

    lengths: np.ndarray
    row: Callable[[int], np.ndarray]

    @classmethod
    def of(cls, rows: Sequence[np.ndarray]) -> "Sequences":
        return cls(np.array([len(row) for row in rows], dtype=np.int64), rows.__getitem__)

    def __len__(self) -> int:
        return len(self.lengths)

    def pad(self, rows: np.ndarray, fixed_shapes: bool = False) -> list[np.ndarray]:
        """`[values, mask]` for these rows, padded to the longest.

        With `fixed_shapes`, for a backend that compiles each shape, both sides are rounded up to a
        power of two. The extra rows repeat the first ones.
        """
        steps = int(self.lengths[rows].max())
        if fixed_shapes:
            rows, steps = np.resize(rows, _round_up(len(rows))), _round_up(max(steps, 8))
        lengths = self.lengths[rows]
        mask = np.arange(steps) < lengths[:, None]
        flat = np.concatenate([self.row(row) for row in rows.tolist()])
        values = np.zeros(mask.shape + flat.shape[1:], np.float32 if flat.dtype.kind == "f" else np.int32)
        values[mask] = flat
        return [values, mask]


def _round_up(number: int) -> int:
    return 1 << (number - 1).bit_length()


def like_length(
    lengths: np.ndarray, size: int, rng: np.random.Generator | None = None, max_tokens: int = MAX_TOKENS
) -> list[np.ndarray]:
    """Row numbers in batches of at most `size` rows and, unless one row is longer, `max_tokens` tokens.

    With `rng`, rows are sorted by their length give or take 5%, and the batches are shuffled, so
    both the batches' contents and their order change with every epoch.
    """
    keys = lengths if rng is None else lengths * np.exp(rng.uniform(-_JITTER, _JITTER, len(lengths)))
    order = np.argsort(keys, kind="stable")
    batches, start = [], 0
    while start < len(order):
        longest = np.maximum.accumulate(lengths[order[start : start + size]])
        rows = max(1, int((longest * np.arange(1, len(longest) + 1) <= max_tokens).sum()))
        batches.append(order[start : start + rows])
        start += rows
    return batches if rng is None else [batches[i] for i in rng.permutation(len(batches))]


def pad_like(array: np.ndarray, batch: np.ndarray) -> np.ndarray:
    """`array` with a row of zeros for each row that `Sequences.pad` added to `batch`."""
    return np.concatenate([array, np.zeros((len(batch) - len(array), *array.shape[1:]), array.dtype)])

"""Batches of like length, so that almost no padding is computed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

# A batch of long reviews has fewer rows, which bounds memory.
MAX_TOKENS = 16_384
# The most tokens that a word network reads of a review, unless `max_length` is a larger number.
WHOLE_REVIEW = 2000
_JITTER = 0.05


@dataclass(frozen=True)
class Sequences:
    """Rows of differing length: token ids, or one vector per token.

    Args:
        lengths: The number of tokens in each row.
        row: Gives a row by its number. It may read from disk.
        fixed_length: If set, every batch is padded to this length, which no row may exceed.
    """

    lengths: np.ndarray
    row: Callable[[int], np.ndarray]
    fixed_length: int | None = None

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], fixed_length: int | None = None) -> Sequences:
        return cls(np.array([len(row) for row in rows], dtype=np.int64), rows.__getitem__, fixed_length)

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def padded_lengths(self) -> np.ndarray:
        """The least length to which each row is padded. Batches are formed by these."""
        return np.full(len(self), self.fixed_length) if self.fixed_length else self.lengths

    def pad(self, rows: np.ndarray, fixed_shapes: bool = False) -> list[np.ndarray]:
        """`[values, mask]` for these rows, padded at the end to the longest, or to `fixed_length`.

        With `fixed_shapes`, for a backend that compiles each shape, both sides are rounded up to a
        power of two. The extra rows repeat the first ones.
        """
        steps = int(self.lengths[rows].max())
        if fixed_shapes:
            rows, steps = np.resize(rows, _round_up(len(rows))), _round_up(max(steps, 8))
        mask = np.arange(self.fixed_length or steps) < self.lengths[rows][:, None]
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
    both the batches' contents and their order change with every epoch. Their number does not.
    """
    if rng is None:
        order = np.argsort(lengths, kind="stable")
        return [order[part] for part in _cut(lengths[order], size, max_tokens)]
    order = np.argsort(lengths * np.exp(rng.uniform(-_JITTER, _JITTER, len(lengths))), kind="stable")
    # The longest row that the jitter can bring to each place.
    longest = np.minimum(np.sort(lengths) * np.exp(2 * _JITTER), lengths.max())
    parts = _cut(longest, size, max_tokens)
    return [order[parts[number]] for number in rng.permutation(len(parts))]


def _cut(ascending: np.ndarray, size: int, max_tokens: int) -> list[slice]:
    parts, start = [], 0
    while start < len(ascending):
        candidates = ascending[start : start + size]
        tokens = candidates * np.arange(1, len(candidates) + 1)
        rows = max(1, int((tokens <= max_tokens).sum()))
        parts.append(slice(start, start + rows))
        start += rows
    return parts


def pad_like(array: np.ndarray, batch: np.ndarray) -> np.ndarray:
    """`array` with a row of zeros for each row that `Sequences.pad` added to `batch`."""
    return np.concatenate([array, np.zeros((len(batch) - len(array), *array.shape[1:]), array.dtype)])

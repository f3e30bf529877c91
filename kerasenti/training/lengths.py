"""The setting `max_length` as a number of tokens."""

import numpy as np

from kerasenti.runtime.batches import WHOLE_REVIEW

_NEVER_AN_OUTLIER = 128
_SHORTEST_FIXED = 16


def training_limit(setting: int | str, lengths: np.ndarray) -> int:
    """The length at which training rows are cut, given all their lengths.

    A recurrent layer reads token by token, so one huge row could cost more than all the others. `auto`
    cuts only such outliers: rows more than twice as long as the 99th percentile.
    """
    if isinstance(setting, int):
        return setting
    whole = min(int(lengths.max()), WHOLE_REVIEW)
    if setting == "max":
        return whole
    if setting == "mean":
        return round(np.minimum(lengths, WHOLE_REVIEW).mean())
    return min(whole, max(_NEVER_AN_OUTLIER, 2 * _percentile(lengths, 99)))


def fixed_lengths(setting: int | str, lengths: np.ndarray, longest: int = WHOLE_REVIEW) -> list[int]:
    """The lengths to try, in order, for a network that needs every row padded to the same one.

    `auto` starts at the 95th percentile. A deep stack of convolutions and pooling may need more.
    """
    if setting != "auto":
        return [min(training_limit(setting, lengths), longest)]
    first = max(_SHORTEST_FIXED, _percentile(lengths, 95))
    return sorted({min(first * 2**doublings, longest) for doublings in range(5)})


def _percentile(lengths: np.ndarray, percent: int) -> int:
    return int(np.percentile(lengths, percent, method="lower"))

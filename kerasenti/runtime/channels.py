"""A blend's linear members: four sets of TF-IDF features ("channels"), with three models on each.

The three are an SVM, NBSVM (an SVM on features scaled by naive Bayes's log-count ratios: Wang and Manning,
2012), and naive Bayes itself.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from kerasenti.runtime.estimates import Arrays
from kerasenti.runtime.ngrams import characters, with_values

# Each channel's longest n-gram.
CHANNELS = {"characters": 4, "words": 2, "pairs": 1, "opening": 3}
MODELS_PER_CHANNEL = 3

_MAX_GAP = 4
_OPENING = 20


def channel_symbols(cleaned: Sequence[str], word_ids: Sequence[np.ndarray]) -> Iterator[list[np.ndarray]]:
    """For each channel in turn, a row of symbols for each text.

    `pairs` are skip-grams: a word with each of the next four, which ties a negation to its object. `opening`
    is a review's first characters, where the verdict often stands.
    """
    yield [characters(f"\n{text}\n") for text in cleaned]
    yield list(word_ids)
    yield _words_and_pairs(word_ids)
    yield [characters(f"\n{text[:_OPENING]}") for text in cleaned]


def _words_and_pairs(word_ids: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each row's words and pairs of words, in no set order. All the rows are done at once, for speed."""
    lengths = np.array([len(ids) for ids in word_ids])
    words, ends = np.concatenate(word_ids).astype(np.int64), np.cumsum(lengths)
    gaps = range(1, _MAX_GAP + 1)
    symbols = np.stack([words, *((words << 32) + np.roll(words, -gap) for gap in gaps)], axis=1)
    words_left = np.repeat(ends, lengths) - np.arange(len(words))
    within = np.arange(_MAX_GAP + 1) < words_left[:, None]
    bounds = np.append(0, np.cumsum(np.minimum(words_left, _MAX_GAP + 1)))[np.append(0, ends)]
    kept = symbols[within]
    return [kept[start:end] for start, end in pairwise(bounds.tolist())]


def scaled_norms(x: sparse.csr_array, ratios: np.ndarray) -> np.ndarray:
    """Each row's L2 norm once its features are multiplied by the log-count ratios."""
    return np.sqrt(np.maximum(with_values(x, x.data**2) @ ratios**2, 1e-12))


def channel_margins(arrays: Arrays, x: sparse.csr_array) -> np.ndarray:
    """The margins of one channel's three models, as `(rows, 3, classes)`."""
    plain, scaled, ratios = arrays["plain"], arrays["scaled"], arrays["ratios"]  # The last row is the bias.
    svm = x @ plain[:-1] + plain[-1]
    nbsvm = x @ (scaled[:-1] * ratios) / scaled_norms(x, ratios) + scaled[-1]
    present, features_per_row = with_values(x, np.ones_like(x.data)), np.diff(x.indptr)
    # Dividing by 4 brings this margin to about the size of the other two.
    naive_bayes = present @ ratios / np.sqrt(features_per_row + 1)[:, None] / 4
    margins = np.stack([svm, nbsvm, naive_bayes], axis=1)
    if margins.shape[2] == 1:  # Of two classes, only the second has a model.
        return np.concatenate([-margins, margins], axis=2)
    return margins

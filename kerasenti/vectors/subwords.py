"""fastText's subwords: words share vectors for their characters, and for pairs of characters."""

import zlib

import numpy as np

NGRAM_SIZES = (1, 2)
# N-grams are hashed into this many rows, which bounds the table's size.
NGRAM_BUCKETS = 100_000


def input_rows(words: list[str], with_ngrams: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each word's rows of the input table, end to end, and where each word's rows start."""
    parts, starts = [], [0]
    for number, word in enumerate(words):
        parts.append(number)
        if with_ngrams:
            marked = f"<{word}>"
            ngrams = [marked[i : i + n] for n in NGRAM_SIZES for i in range(len(marked) - n + 1)]
            hashes = [zlib.crc32(ngram.encode()) for ngram in ngrams if ngram not in ("<", ">")]
            parts += [len(words) + hashed % NGRAM_BUCKETS for hashed in hashes]
        starts.append(len(parts))
    return np.unique(parts, return_inverse=True)[1], np.array(starts)

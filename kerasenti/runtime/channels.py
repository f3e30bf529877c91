"""The n-gram features that a blend's linear members see."""

from collections.abc import Iterator, Sequence

import numpy as np

from kerasenti.runtime.ngrams import characters
from kerasenti.text import Tokenizer, Vocabulary, clean

# Each channel's longest n-gram.
CHANNELS = {"characters": 4, "words": 2, "pairs": 1, "opening": 3}

_REACH = 4
_OPENING = 20


def symbols(texts: Sequence[str], tokenizer: Tokenizer, vocabulary: Vocabulary) -> Iterator[list[np.ndarray]]:
    """For each channel in turn, a row of symbols per text.

    `pairs` are words with those up to four places on, which ties a negation to its object. `opening` is a
    review's first characters, where the verdict often stands.
    """
    cleaned = [clean(text, tokenizer.strip_html) for text in texts]
    yield [characters(f"\n{text}\n") for text in cleaned]
    words = [vocabulary.encode(tokenizer(text)).astype(np.int64) for text in texts]
    yield words
    yield [
        np.concatenate([ids, *((ids[:-gap] << 32) + ids[gap:] for gap in range(1, _REACH + 1))])
        for ids in words
    ]
    yield [characters(f"\n{text[:_OPENING]}") for text in cleaned]

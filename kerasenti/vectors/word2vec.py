"""Trains word vectors: with gensim if it is installed, and otherwise with `negative_sampling`.

PyPI has no build of gensim for Python 3.14, so pip cannot install it. conda-forge has one.
"""

import hashlib
import tempfile
from collections.abc import Iterable, Sequence
from importlib.util import find_spec

import numpy as np

from kerasenti.settings.preparing import TRAINED_VECTORS
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import explaining
from kerasenti.support.paths import cache_dir
from kerasenti.vectors.subwords import NGRAM_BUCKETS, NGRAM_SIZES
from kerasenti.vectors.token_stream import TokenStream
from kerasenti.vectors.word_vectors import WordVectors

_WORDS_TO_SEE = 6_000_000
_REMEMBERED = 3
_trained: dict[tuple[object, ...], WordVectors] = {}


def train(
    documents: Iterable[Sequence[str]],
    method: str = "cbow",
    width: int = 300,
    seed: int = 0,
    min_count: int = 1,
    epochs: int | None = None,
    workers: int = 1,
) -> WordVectors:
    """Train word vectors.

    Args:
        documents: Each text's words. They are read once.
        method: "cbow", "skipgram" or "fasttext".
        width: The number of dimensions.
        seed: With one worker, the same seed gives the same vectors.
        min_count: Rarer words get no vector.
        epochs: By default 5 for a large corpus, and up to 20 for a small one.
        workers: The number of threads.

    Example:
        >>> train([["屏幕", "很", "好"], ["电池", "很", "差"]], "skipgram", width=8)["屏幕"].shape
        (8,)
    """
    if method not in TRAINED_VECTORS:
        raise unknown("method", method, TRAINED_VECTORS)
    scratch = cache_dir("scratch")
    with explaining("write", scratch), tempfile.TemporaryFile(dir=scratch) as file:
        stream = TokenStream(documents, min_count, file)
        if not stream.words:
            raise KerasentiError(f"No word occurs {min_count} times. Give more text, or lower --min-count.")
        epochs = epochs or int(np.clip(_WORDS_TO_SEE // stream.counts.sum(), 5, 20))
        if find_spec("gensim"):
            fit = _fit_with_gensim
        else:
            from kerasenti.vectors.negative_sampling import fit
        return WordVectors(stream.words, fit(stream, method, width, seed, epochs, workers))


def train_once(documents: Sequence[Sequence[str]], method: str, width: int, seed: int) -> WordVectors:
    """`train`, remembering the last few results, which the runs on one fold share."""
    digest = hashlib.sha256()
    for words in documents:
        digest.update(f"{' '.join(words)}\n".encode())
    key = digest.digest(), method, width, seed
    if key not in _trained:
        if len(_trained) == _REMEMBERED:
            del _trained[next(iter(_trained))]
        _trained[key] = train(documents, method, width, seed)
    return _trained[key]


def _fit_with_gensim(
    stream: TokenStream, method: str, width: int, seed: int, epochs: int, workers: int
) -> np.ndarray:
    from gensim.models import FastText, Word2Vec

    shared = {"vector_size": width, "min_count": 1, "seed": seed, "epochs": epochs, "workers": workers}
    if method == "fasttext":
        ngrams = {"min_n": min(NGRAM_SIZES), "max_n": max(NGRAM_SIZES), "bucket": NGRAM_BUCKETS}
        return FastText(sentences=stream, sg=True, **ngrams, **shared).wv[stream.words]
    return Word2Vec(stream, sg=method == "skipgram", **shared).wv[stream.words]

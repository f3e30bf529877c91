"""word2vec through gensim: training, and reading and writing the standard file formats."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.utils import open as open_compressed

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import encoding_of, replacing
from kerasenti.text import clean

METHODS = ("cbow", "skipgram", "fasttext")

_SAMPLE_BYTES = 4_000_000
_WORDS_TO_SEE = 6_000_000
_trained: dict[tuple[object, ...], KeyedVectors] = {}


def train(
    documents: Iterable[Sequence[str]],
    method: str = "cbow",
    width: int = 300,
    seed: int = 0,
    min_count: int = 1,
    epochs: int | None = None,
    workers: int = 1,
) -> KeyedVectors:
    """Vectors from documents that can be iterated more than once. One worker gives repeatable results.

    By default a large corpus gets 5 passes and a small one up to 20.
    """
    # fastText is skip-gram in which words share vectors for their parts: here, characters and pairs of them.
    kind = partial(FastText, min_n=1, max_n=2, bucket=100_000) if method == "fasttext" else Word2Vec
    model = kind(vector_size=width, sg=method != "cbow", min_count=min_count, seed=seed, workers=workers)
    model.build_vocab(documents)
    if not len(model.wv):
        raise KerasentiError(f"No word occurs {min_count} times. Give more text, or lower --min-count.")
    epochs = epochs or int(np.clip(_WORDS_TO_SEE // model.corpus_total_words, 5, 20))
    model.train(documents, total_examples=model.corpus_count, epochs=epochs)
    return model.wv


def train_once(documents: Sequence[Sequence[str]], method: str, width: int, seed: int) -> KeyedVectors:
    """`train`, remembering the last few results, which the runs on one fold share."""
    digest = hashlib.sha256()
    for words in documents:
        digest.update(f"{' '.join(words)}\n".encode())
    key = digest.digest(), method, width, seed
    if key not in _trained:
        if len(_trained) == 3:
            del _trained[next(iter(_trained))]
        _trained[key] = train(documents, method, width, seed)
    return _trained[key]


def read(path: Path, limit: int | None = None) -> KeyedVectors:
    """A word2vec file in text or binary form, compressed or not. The text form may lack its header."""
    if not path.is_file():
        raise KerasentiError(f"There is no vector file {path}.")
    return _read(path.resolve(), path.stat().st_mtime_ns, limit)


@lru_cache(maxsize=1)
def _read(path: Path, modified: int, limit: int | None) -> KeyedVectors:
    try:
        with open_compressed(str(path), "rb") as file:
            start = file.readlines(_SAMPLE_BYTES)
        first, second = [*start, b"", b""][:2]
        header = re.fullmatch(rb"(\xef\xbb\xbf)?\d+ \d+\s*", first) is not None
        binary = header and not re.fullmatch(rb"[^ ]*( [-+.\deE]+)+\s*", second)
        encoding = (
            "utf_8" if binary else encoding_of(b"\n".join(line.partition(b" ")[0] for line in start), path)
        )
        return KeyedVectors.load_word2vec_format(
            str(path),
            binary=binary,
            no_header=not header,
            limit=limit,
            encoding=encoding.replace("utf_8", "utf-8-sig"),
        )
    except (ValueError, EOFError, OSError) as error:
        raise KerasentiError(f"{path} is not a whole word2vec file: {error}") from error


def write(vectors: KeyedVectors, path: Path) -> None:
    """Save in word2vec's binary form if the name ends in .bin, and in its text form otherwise."""
    with replacing(path) as scratch:
        vectors.save_word2vec_format(str(scratch), binary=".bin" in path.suffixes)


def select(known: KeyedVectors, words: Sequence[str], source: str) -> np.ndarray:
    """The words' vectors, or zeros. A file's `iPhone` serves for the tokenizer's `iphone`."""
    rows = np.array([known.key_to_index.get(word, -1) for word in words])
    if (missing := np.flatnonzero(rows < 0)).size:
        folded = {clean(key): row for key, row in reversed(known.key_to_index.items())}
        rows[missing] = [folded.get(words[position], -1) for position in missing.tolist()]
    if (rows < 0).all():
        raise KerasentiError(f"{source} has none of the training rows' words. Is it in the same language?")
    return np.where(rows[:, None] < 0, np.float32(0), known.vectors[rows])

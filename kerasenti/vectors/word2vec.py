"""word2vec through gensim: training, and reading and writing the standard file formats."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kerasenti.settings.preparing import TRAINED_VECTORS
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import encoding_of, replacing

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_SAMPLE_BYTES = 4_000_000
_WORDS_TO_SEE = 6_000_000
# gensim ignores the words of a document past this many.
_LONGEST_DOCUMENT = 10_000
_REMEMBERED = 3
_trained: dict[tuple[object, ...], KeyedVectors] = {}


@dataclass
class _ShortDocuments:
    """The documents, with a long one in parts that gensim reads whole."""

    documents: Iterable[Sequence[str]]

    def __iter__(self) -> Iterator[Sequence[str]]:
        for words in self.documents:
            for start in range(0, max(len(words), 1), _LONGEST_DOCUMENT):
                yield words[start : start + _LONGEST_DOCUMENT]


def train(
    documents: Iterable[Sequence[str]],
    method: str = "cbow",
    width: int = 300,
    seed: int = 0,
    min_count: int = 1,
    epochs: int | None = None,
    workers: int = 1,
) -> KeyedVectors:
    """Train word vectors.

    Args:
        documents: Each text's words. They are read several times, so a generator will not do.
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
    from gensim.models import FastText, Word2Vec

    if method not in TRAINED_VECTORS:
        raise unknown("method", method, TRAINED_VECTORS)
    shared = {"vector_size": width, "min_count": min_count, "seed": seed, "workers": workers}
    if method == "fasttext":
        # Skip-gram in which words share vectors for their parts: here, characters and pairs of them.
        model = FastText(sg=True, min_n=1, max_n=2, bucket=100_000, **shared)
    else:
        model = Word2Vec(sg=method == "skipgram", **shared)
    documents = _ShortDocuments(documents)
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
        if len(_trained) == _REMEMBERED:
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
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_compressed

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

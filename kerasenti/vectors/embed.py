"""Train word vectors on text of any size, and look into them."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim.models.word2vec import LineSentence
from loky import cpu_count

from kerasenti import recipes
from kerasenti.datasets.streaming import stream_texts
from kerasenti.settings import overlay
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.paths import cache_dir
from kerasenti.text import clean
from kerasenti.training.words import make_tokenizer
from kerasenti.vectors import word2vec


def embed(
    sources: Sequence[str | Path],
    out: str | Path,
    *,
    method: str = "cbow",
    dim: int = 300,
    min_count: int = 2,
    epochs: int | None = None,
    workers: int | None = None,
    text_column: str | int | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> KeyedVectors:
    """Train on catalogue corpora, files, folders and Wikipedia dumps together, and save a word2vec file.

    The text is cut once into a scratch file and streamed from there. `settings` are `seed` and the
    tokenizer's: `strip_html`, `punctuation`, `chinese_only`, `stopwords` and `lexicon`.
    """
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    out, method = Path(out).expanduser(), method.lower().replace("-", "")
    if method not in word2vec.METHODS:
        raise unknown("method", method, word2vec.METHODS)
    chosen = overlay(recipes.load("models")["embed"], settings)
    if out.is_dir() or (
        out.exists() and any(Path(source).exists() and out.samefile(source) for source in sources)
    ):
        raise KerasentiError(f"{out} is a folder or one of the sources. Give --out another name.")
    tokenizer, _ = make_tokenizer(chosen)
    streams: list[Iterator[str]] = [stream_texts(source, text_column, encoding) for source in sources]
    with tempfile.TemporaryDirectory(dir=cache_dir("scratch")) as scratch:
        cut = Path(scratch) / "words.txt"
        with cut.open("w", encoding="utf-8") as file:
            for source, texts in zip(sources, streams, strict=True):
                lines = sum(bool(file.write(" ".join(tokenizer(text)) + "\n")) for text in texts)
                progress.say(f"{source}: {lines:,} texts.")
        progress.say(f"Training {method} vectors.")
        vectors = word2vec.train(
            LineSentence(str(cut)), method, dim, chosen["seed"], min_count, epochs, workers or cpu_count()
        )
    word2vec.write(vectors, out)
    return vectors


def neighbours(vectors: KeyedVectors | str | Path, word: str, count: int = 10) -> list[tuple[str, float]]:
    """The words nearest to `word`, with their cosine similarity. `vectors` may be a word2vec file."""
    known = vectors if isinstance(vectors, KeyedVectors) else word2vec.read(Path(vectors).expanduser())
    key = word if word in known else clean(word)
    if key not in known:
        raise KerasentiError(f"{word} has no vector. Try a commoner word, or one as jieba cuts it.")
    return known.most_similar(key, topn=count)

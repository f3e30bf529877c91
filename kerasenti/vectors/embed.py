"""Train word vectors on text of any size, and look into them."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count

from kerasenti.datasets.word_lists import fixed_lexicon, make_tokenizer
from kerasenti.settings.declaring import parse
from kerasenti.settings.pretraining import EmbedSettings
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining
from kerasenti.support.outputs import OutputFile
from kerasenti.support.paths import cache_dir
from kerasenti.text import clean_word
from kerasenti.text.repeats import key_hash
from kerasenti.vectors import seen, vector_files, word2vec
from kerasenti.vectors.unlabelled import Source, listed, unlabelled_texts
from kerasenti.vectors.word_vectors import WordVectors


def embed(
    sources: Source | Sequence[Source],
    out: str | os.PathLike[str],
    *,
    exclude: Source | Sequence[Source] = (),
    text_column: str | int | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> WordVectors:
    """Train word vectors, and save them as a word2vec file.

    A hash of each text is saved beside the file, so that no model is later tested on those texts. The test
    part of an official split is left out.

    Args:
        sources: Catalogue corpora, files, folders or Wikipedia dumps. They are streamed, so any size will do.
        out: The file. It is binary if its name ends in .bin.
        exclude: Corpora whose texts are left out, such as one that you will test on.
        text_column: The column of texts, if it is not found by itself.
        encoding: The files' encoding, if it is not found by itself.
        **settings: `method`, `dim`, `min_count`, `epochs`, `workers`, `seed`, and the tokenizer's
            `segmenter`, `strip_html`, `punctuation`, `chinese_only`, `stopwords` and `lexicon`.

    Example:
        vectors = embed(["cars", "forum.txt"], "cars.bin", method="skipgram", dim=100)
    """
    if isinstance(settings.get("method"), str):
        settings["method"] = settings["method"].replace("-", "")  # As in "skip-gram".
    chosen = parse(EmbedSettings, settings)
    path, inputs = Path(out).expanduser(), [*listed(sources), *listed(exclude)]
    vector_file = OutputFile("embed", path, inputs=inputs, recognise=seen.has_record)
    vector_file.check()
    record = OutputFile("embed", seen.record_path(path), inputs=inputs, recognise=lambda _: True)
    record.check()

    tokenizer = make_tokenizer(chosen, fixed_lexicon(chosen.lexicon))
    hashes = bytearray()

    def documents() -> Iterator[list[str]]:
        for key, text in unlabelled_texts(sources, exclude, text_column, encoding):
            hashes.extend(key_hash(key))
            yield tokenizer(text)
        progress.say(f"Training {chosen.method} vectors.")

    workers = chosen.workers or cpu_count()
    vectors = word2vec.train(
        documents(), chosen.method, chosen.dim, chosen.seed, chosen.min_count, chosen.epochs, workers
    )

    def save(target: Path) -> None:
        with explaining("write", target):
            vector_files.write(vectors, target)
            seen.write_record(target, np.unique(np.frombuffer(hashes, "<u8")))

    try:
        with vector_file.writing(), record.writing():
            save(path)
    except KerasentiError as error:
        rescued = Path(tempfile.mkdtemp(dir=cache_dir("rescued"))) / path.name
        save(rescued)
        raise KerasentiError(f"{error} The vectors were saved as {rescued} instead.") from error
    return vectors


def neighbours(vectors: WordVectors | str | Path, word: str, count: int = 10) -> list[tuple[str, float]]:
    """The words nearest to `word`, with their cosine similarity.

    Args:
        vectors: What `embed` returned, or a word2vec file.
        word: A word as the tokenizer cuts it.
        count: How many neighbours to list.

    Example:
        neighbours("cars.bin", "油耗", count=3)
    """
    known = vectors if isinstance(vectors, WordVectors) else vector_files.read(Path(vectors).expanduser())
    key = word if word in known else clean_word(word)
    if key not in known:
        raise KerasentiError(f"{word} has no vector. Try a more common word, or one as jieba cuts it.")
    return known.most_similar(key, topn=count)

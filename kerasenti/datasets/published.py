"""How each corpus of the catalogue is laid out in its files."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from kerasenti.datasets.corpus import Corpus
from kerasenti.datasets.folders import is_folder, read_folder
from kerasenti.datasets.reading import Reader

_FILE_CLASSES = {"1": "positive", "-1": "negative"}


def _table(path: Path, reader: Reader) -> Corpus:
    if is_folder(path):
        return read_folder(path, reader)
    with path.open("rb") as stream:
        corpus = reader.read(stream, path.name)
    for row_number in ("column1", "index"):
        corpus.columns.pop(row_number, None)
    return corpus


def _lines(path: Path, reader: Reader) -> Corpus:
    """One text per line, in a file named after its class."""
    texts = path.read_bytes().decode("utf-8").removesuffix("\n").split("\n")
    return Corpus(path.name, texts, [_FILE_CLASSES.get(path.stem, path.stem)] * len(texts))


def _segmented(path: Path, reader: Reader) -> Corpus:
    corpus = _lines(path, reader)
    # A space stays only between two Latin words or numbers.
    corpus.texts = [re.sub(r"(?<![A-Za-z0-9]) +| +(?![A-Za-z0-9])", "", text) for text in corpus.texts]
    corpus.notes.append("The posts come cut into words, which were joined again.")
    return corpus


def _phones(path: Path, reader: Reader) -> Corpus:
    corpus = _table(path, reader)
    brand, *model, _ = path.stem.split("_")
    corpus.columns = {"brand": [brand] * len(corpus), "model": ["_".join(model)] * len(corpus)}
    return corpus


def _bdci(path: Path, reader: Reader) -> Corpus:
    corpus = _table(path, reader)
    corpus.columns = {"dimension": corpus.columns["subject"], "post": corpus.columns["content_id"]}
    return corpus


def _semeval(path: Path, reader: Reader) -> Corpus:
    corpus = Corpus(path.name, [], [], {"dimension": [], "post": []})
    for review in ElementTree.parse(path).iter("Review"):
        for sentence in review.iter("sentence"):
            for opinion in sentence.iter("Opinion"):
                corpus.texts.append(sentence.findtext("text", ""))
                corpus.labels.append(opinion.attrib["polarity"])
                corpus.columns["dimension"].append(opinion.attrib["category"])
                corpus.columns["post"].append(review.attrib["rid"])
    corpus.split = ["test" if "TEST" in path.name else "train"] * len(corpus)
    return corpus


READERS: dict[str, Callable[[Path, Reader], Corpus]] = {
    "tables": _table,
    "lines": _lines,
    "segmented": _segmented,
    "phones": _phones,
    "bdci": _bdci,
    "semeval": _semeval,
}
ASPECT_READERS = ("bdci", "semeval")
"""Their rows are opinions, so a text recurs once for each."""


def balanced(corpus: Corpus) -> Corpus:
    """All of the smallest class, and as many of each other in a draw that never changes."""
    classes = [
        [row for row, label in enumerate(corpus.labels) if label == name]
        for name in sorted(set(corpus.labels))
    ]
    size = min(map(len, classes))
    draw = random.Random(0).random  # Unlike sample(), random() is the same in every version of Python.
    kept = corpus.subset(sorted(row for rows in classes for row in sorted(rows, key=lambda _: draw())[:size]))
    kept.notes.append(f"Balanced by a seeded draw, which leaves out {len(corpus) - len(kept):,} rows.")
    return kept

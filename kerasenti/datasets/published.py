"""How each corpus of the catalogue is laid out in its files."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from kerasenti.datasets.corpus import Corpus, joined
from kerasenti.datasets.folders import read_folder
from kerasenti.datasets.reading import Reader
from kerasenti.tables.archives import is_folder

_FILE_CLASSES = {"1": "positive", "-1": "negative"}
_NLPCC_REVIEW = re.compile(r'<review id="\d+"(?:\s+label="(\d)")?>(.*?)</review>', re.DOTALL)


def _table(path: Path, reader: Reader) -> Corpus:
    if is_folder(path):
        return replace(joined(path.name, [file.corpus for file in read_folder(path, reader)]), rows=[])
    with path.open("rb") as stream:
        corpus = reader.read(stream, path.name).corpus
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
    opinions = [
        (
            sentence.findtext("text", ""),
            opinion.attrib["polarity"],
            opinion.attrib["category"],
            review.attrib["rid"],
        )
        for review in ElementTree.parse(path).iter("Review")
        for sentence in review.iter("sentence")
        for opinion in sentence.iter("Opinion")
    ]
    texts, labels, dimensions, posts = map(list, zip(*opinions, strict=True))
    return Corpus(path.name, texts, labels, {"dimension": dimensions, "post": posts})


def _asap(path: Path, reader: Reader) -> Corpus:
    with path.open("rb") as stream:
        corpus = reader.read(stream, path.name).corpus
    corpus.columns["post"] = corpus.columns.pop("index")
    return corpus


def _nlpcc(path: Path, reader: Reader) -> Corpus:
    """Tags that look like XML, around unescaped texts. A training file's name gives its class."""
    reviews = _NLPCC_REVIEW.findall(path.read_text(encoding="utf-8"))
    file_label = "1" if "positive" in path.name else "0"
    return Corpus(path.name, [text for _, text in reviews], [label or file_label for label, _ in reviews])


def _weibo(path: Path, reader: Reader) -> Corpus:
    """Lines of id, label and text. The text is never quoted."""
    lines = path.read_bytes().decode("utf-8").removesuffix("\n").split("\n")
    _, labels, texts = map(list, zip(*(line.split(",", 2) for line in lines), strict=True))
    return Corpus(path.name, texts, labels)


READERS: dict[str, Callable[[Path, Reader], Corpus]] = {
    "tables": _table,
    "lines": _lines,
    "segmented": _segmented,
    "phones": _phones,
    "bdci": _bdci,
    "semeval": _semeval,
    "asap": _asap,
    "nlpcc": _nlpcc,
    "weibo": _weibo,
}
WITH_COLUMNS = ("tables", "phones", "bdci", "asap")
"""The readers for which a user may choose other columns."""


def balanced(corpus: Corpus, with_repeats: Corpus) -> Corpus:
    """All of the smallest class, and as many of each other in a draw that never changes.

    The lots are drawn for the rows of `with_repeats`, so they do not depend on what counts as a repeat.
    """
    draw = random.Random(0).random  # Unlike sample(), random() is the same in every version of Python.
    lots = {row: draw() for _, row in sorted(zip(with_repeats.labels, with_repeats.rows, strict=True))}
    in_drawn_order = sorted(range(len(corpus)), key=lambda index: lots[corpus.rows[index]])
    sizes = Counter(corpus.labels)
    chosen = []
    for name in sizes:
        chosen += [index for index in in_drawn_order if corpus.labels[index] == name][: min(sizes.values())]
    kept = corpus.subset(sorted(chosen))
    kept.notes.append(
        f"Balanced by a fixed random sample, which leaves out {len(corpus) - len(kept):,} rows."
    )
    return kept

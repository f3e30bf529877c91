"""From a name or a path to a clean corpus."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kerasenti.datasets import catalogue, published
from kerasenti.datasets.corpus import Corpus, joined, without_repeats
from kerasenti.datasets.file_names import class_in_name
from kerasenti.datasets.folders import read_folder
from kerasenti.datasets.joining import join_for_training
from kerasenti.datasets.label_words import Meanings, parse_meanings
from kerasenti.datasets.labelling import Labelling
from kerasenti.datasets.reading import FileRows, Reader
from kerasenti.datasets.schemes import Scheme, check_stars
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import as_typed
from kerasenti.tables.archives import is_folder
from kerasenti.tables.table import open_source


def load_corpus(
    source: str | Path = "reviews",
    *,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    encoding: str | None = None,
    stars: int = 2,
    labels: Meanings = None,
    keep_repeats: bool = False,
    labelled: bool | None = True,
    by_aspect: bool = False,
    classes: Sequence[str] = (),
    zero_is_negative: bool = False,
) -> Corpus:
    """Read a corpus. Every row left out is counted in its `dropped`, and every choice is in its `notes`.

    Args:
        source: A catalogue name, a file, a folder or an archive of one, or "-" for standard input.
        text_column: The column of texts, by name or by number from 1. Found if not given.
        label_column: Likewise, the column of labels.
        encoding: The files' encoding. Found if not given; if given, damaged bytes are replaced and counted.
        stars: How many classes ratings become: 2, 3 or 5.
        labels: What labels mean, as "A=positive,B=negative" or as a mapping. They are renamed to it.
        keep_repeats: Keep texts that recur, even under different labels.
        labelled: If False, no labels are looked for, and `labels` is empty. If None, they are optional.
        by_aspect: The rows are opinions on aspects. Repeats are kept, and a file with a column per aspect
            is read as a row per opinion, even if it also has stars.
        classes: The classes of a model to be scored. Numbers and stars are then read as that model's.
        zero_is_negative: Read 0 and 1 as negative and positive, even if `classes` has a neutral one.

    Example:
        >>> corpus = load_corpus("reviews.xlsx", stars=3)  # doctest: +SKIP
        >>> corpus.texts[0], corpus.labels[0]  # doctest: +SKIP
        ('物流很快', 'positive')
    """
    check_stars(stars)
    meanings = parse_meanings(labels)
    reader = Reader(text_column, label_column, encoding, labelled, by_aspect, meanings)
    labelling = Labelling(stars, meanings, classes, zero_is_negative)
    corpus, schemes = _load(source, reader, labelling, keep_repeats)
    if labelled is False:
        return replace(corpus, labels=[])
    labelling.check_used(schemes, corpus.name)
    return corpus


def load_corpora(
    sources: Sequence[Corpus | str | Path],
    *,
    stars: int = 2,
    labels: Meanings = None,
    keep_repeats: bool = False,
    **reading: Any,
) -> Corpus:
    """Join several corpora for training. One corpus alone is returned as `load_corpus` reads it.

    Each is read by its own label scheme, and gives its training part. Repeats across them are dropped, and
    so is a text that is in the test part of any. The column `corpus` says where each row is from.

    Args:
        sources: Corpora, or what `load_corpus` takes.
        stars, labels, keep_repeats: As for `load_corpus`.
        **reading: `text_column`, `label_column`, `encoding` or `by_aspect`. The first three are for your own
            files, and not for corpora of the catalogue.

    Example:
        >>> corpus = load_corpora(["hotel", "chnsenticorp", "reviews.csv"])  # doctest: +SKIP
    """
    if not sources:
        raise KerasentiError("Give at least one corpus.")
    if len(sources) == 1 and not isinstance(sources[0], Corpus):
        return load_corpus(sources[0], stars=stars, labels=labels, keep_repeats=keep_repeats, **reading)
    check_stars(stars)
    meanings = parse_meanings(labels)
    reader, labelling = Reader(**reading, meanings=meanings), Labelling(stars, meanings, shared=True)
    corpora, schemes = [], []
    for source in sources:
        if not isinstance(source, Corpus):
            own = replace(reader, text_column=None, label_column=None) if _entry(source) else reader
            source, found = _load(source, own, labelling, keep_repeats)
            schemes += found
        corpora.append(source)
    if len(corpora) == 1:
        return corpora[0]
    labelling.check_used(schemes, "these corpora")
    return join_for_training(corpora, keep_repeats or reader.by_aspect)


def _entry(source: str | Path) -> catalogue.Entry | None:
    return catalogue.entries().get(source) if isinstance(source, str) else None


def _load(
    source: str | Path, reader: Reader, labelling: Labelling, keep_repeats: bool
) -> tuple[Corpus, list[Scheme]]:
    if entry := _entry(source):
        name, labelling = entry.name, replace(labelling, zero_is_negative=True)
        role = "rating" if entry.stars else "label"
        files = [FileRows(_read_published(entry, reader), role, entry.by_aspect)]
    else:
        name, files = _read_own(source, reader)
    _number_through([file.corpus for file in files])
    schemes = labelling.apply(files)
    corpus = whole = joined(name, [file.corpus for file in files])
    if not (keep_repeats or reader.by_aspect or any(file.by_aspect for file in files)):
        corpus = without_repeats(whole)
    if entry and entry.balanced:
        corpus = published.balanced(corpus, whole)
    if not corpus.texts:
        lost = ", ".join(f"{count:,} {reason}" for reason, count in corpus.dropped.items())
        raise KerasentiError(
            f"{name} has no usable rows{f' (dropped: {lost})' if lost else ''}. "
            "Check the file, and --text-column and --label-column."
        )
    return corpus, schemes


def _number_through(files: Sequence[Corpus]) -> None:
    """Let each file's row numbers go on from those of the file before."""
    before = 0
    for file in files:
        size = len(set(file.rows)) + sum(file.dropped.values()) - file.dropped.get("total", 0)
        file.rows = [before + row for row in file.rows]
        before += size


def _read_own(source: str | Path, reader: Reader) -> tuple[str, list[FileRows]]:
    path = Path(source).expanduser()
    if str(source) != "-" and not path.exists():
        if path.suffix or len(path.parts) > 1 or isinstance(source, Path):
            raise KerasentiError(f"There is no file or folder {source}. Check the path.")
        corpora = [name for name, entry in catalogue.entries().items() if entry.kind == "corpus"]
        raise KerasentiError(f"{unknown('corpus', source, corpora)} Or give the path of a file or folder.")
    if is_folder(path):
        return as_typed(path.resolve().name.split(".")[0]), read_folder(path, reader)
    with open_source(source) as (stream, name):
        rows = reader.read(stream, name, class_in_name(Path(as_typed(path.name))), alone=True)
    return "stdin" if str(source) == "-" else as_typed(path.stem), [rows]


def _read_published(entry: catalogue.Entry, reader: Reader) -> Corpus:
    """A corpus of the catalogue, with its labels as published. All its files share one label scheme."""
    if entry.kind != "corpus":
        raise KerasentiError(f"{entry.name!r} is a word list, not a corpus. See: kerasenti corpus list")
    if (reader.text_column or reader.label_column) and entry.reader not in published.WITH_COLUMNS:
        raise KerasentiError(f"{entry.name!r} has no columns. Leave out --text-column and --label-column.")
    reader = Reader(reader.text_column, reader.label_column, "utf-8", by_aspect=entry.by_aspect)
    parts = []
    for file, path in zip(entry.files, catalogue.fetch(entry.name), strict=True):
        parts.append(published.READERS[entry.reader](path, reader))
        if file.part:
            parts[-1].split = [file.part] * len(parts[-1])
    _number_through(parts)
    corpus = joined(entry.name, parts)
    corpus.labels = [entry.class_names.get(label, label) for label in corpus.labels]
    corpus.credit = entry.credit
    if Path(entry.name).exists():
        corpus.notes.append(f"This is the catalogue's corpus. For your own of that name, give ./{entry.name}")
    return corpus

"""`load_corpus`: from a name or a path to a clean corpus."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kerasenti.datasets import catalogue, published
from kerasenti.datasets.corpus import Corpus, joined, without, without_repeats
from kerasenti.datasets.folders import is_folder, read_folder
from kerasenti.datasets.label_words import Meanings, is_missing, parse_meanings
from kerasenti.datasets.labels import check_stars, commonest_first, find_scheme
from kerasenti.datasets.reading import Reader
from kerasenti.datasets.table import open_source
from kerasenti.support.errors import KerasentiError, unknown


def load_corpus(
    source: str | Path = "reviews",
    *,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    encoding: str | None = None,
    stars: int = 2,
    labels: Meanings = None,
    keep_repeats: bool = False,
    labelled: bool = True,
    classes: Sequence[str] = (),
) -> Corpus:
    """Read a corpus. Every row left out is counted in its `dropped`, and every choice is in its `notes`.

    Args:
        source: A catalogue name, a file, a folder or an archive of one, or "-" for standard input.
        text_column: The column of texts, by name or by number from 1. Found if not given.
        label_column: Likewise, the column of labels.
        encoding: The files' encoding. Found if not given; if given, damaged bytes are replaced and counted.
        stars: How many classes ratings from 1 to 5 become: 2, 3 or 5.
        keep_repeats: Keep texts that recur, even under different labels.
        labelled: If false, no labels are looked for, and `labels` is empty.
        classes: The classes of a model to be scored. Numbers and stars are then read as that model's.
    """
    check_stars(stars)
    entry = catalogue.entries().get(source) if isinstance(source, str) else None
    if entry is None:
        reader = Reader(text_column, label_column, encoding, labelled)
        corpus = _read_own(source, reader)
    else:
        reader = Reader(text_column, label_column, "utf-8")
        corpus = _read_published(entry, reader)
        keep_repeats = keep_repeats or entry.reader in published.ASPECT_READERS

    corpus = _without_gaps(replace(corpus, rows=[]))
    if corpus.labels:
        role = next((role for role in ("rating", "label") if role in reader.roles), "")
        scheme = find_scheme(commonest_first(corpus.labels), stars, role, parse_meanings(labels), classes)
        corpus.labels = [scheme.names[label] for label in corpus.labels]
        corpus.notes += [scheme.note] if scheme.note else []
        corpus = _without_gaps(corpus)
    if not keep_repeats:
        corpus = without_repeats(corpus)
    if entry and entry.balanced:
        corpus = published.balanced(corpus)
    if not corpus.texts:
        lost = ", ".join(f"{count:,} {reason}" for reason, count in corpus.dropped.items())
        raise KerasentiError(
            f"{corpus.name} has no usable rows{f' (dropped: {lost})' if lost else ''}. "
            "Check the file, and --text-column and --label-column."
        )
    return corpus if labelled else replace(corpus, labels=[])


def _read_own(source: str | Path, reader: Reader) -> Corpus:
    path = Path(source).expanduser()
    if str(source) != "-" and not path.exists():
        if path.suffix or len(path.parts) > 1 or isinstance(source, Path):
            raise KerasentiError(f"There is no file or folder {source}. Check the path.")
        corpora = [name for name, entry in catalogue.entries().items() if entry.kind == "corpus"]
        raise KerasentiError(f"{unknown('corpus', source, corpora)} Or give the path of a file or folder.")
    if is_folder(path):
        return replace(read_folder(path, reader), name=path.resolve().name.split(".")[0])
    with open_source(source) as (stream, name):
        return replace(reader.read(stream, name), name="stdin" if str(source) == "-" else path.stem)


def _read_published(entry: catalogue.Entry, reader: Reader) -> Corpus:
    if entry.kind != "corpus":
        raise KerasentiError(f"{entry.name!r} is a word list, not a corpus. See: kerasenti corpus list")
    read = published.READERS[entry.reader]
    corpus = joined(entry.name, [read(path, reader) for path in catalogue.fetch(entry.name)])
    if (reader.text_column or reader.label_column) and not reader.roles:
        raise KerasentiError(f"{entry.name!r} has no columns. Leave out --text-column and --label-column.")
    if Path(entry.name).exists():
        corpus.notes.append(f"This is the catalogue's corpus. For your own of that name, give ./{entry.name}")
    return replace(corpus, credit=entry.credit)


def _without_gaps(corpus: Corpus) -> Corpus:
    """Strip the texts, and drop the rows that lack a text or a label."""
    corpus.texts = [text.strip().strip("\ufeff").strip() for text in corpus.texts]
    missing = set(filter(is_missing, set(corpus.labels)))
    reasons = ["" if text else "empty" for text in corpus.texts]
    for row, label in enumerate(corpus.labels):
        if label in missing:
            reasons[row] = reasons[row] or "unlabelled"
    return without(corpus, reasons)

"""From a file to a table of reviews, and from that to rows whose labels are still as typed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from kerasenti.datasets import annotations, columns
from kerasenti.datasets.column_names import name_key, role
from kerasenti.datasets.corpus import Corpus, without
from kerasenti.datasets.label_words import is_polarity_word, is_value
from kerasenti.support.errors import KerasentiError
from kerasenti.tables.headers import Hints, column, distinct_names, filled
from kerasenti.tables.table import Table, check_computed, open_source, read_table

_TOTALS = {"total", "sum", "合计", "总计"}


@contextmanager
def open_table(
    source: str | Path, *, text_column: str | int | None = None, encoding: str | None = None
) -> Iterator[Table]:
    """Stream a file of reviews, with its cells as typed. A file with no column of reviews is refused.

    Args:
        source: A table, a file with one text per line, or "-" for standard input.
        text_column: The column of reviews, by name or by number from 1. Found if not given.
        encoding: The file's encoding. Found if not given.

    Example:
        >>> with open_table("reviews.csv") as table:  # doctest: +SKIP
        ...     texts = [row[table.text_index] for row in table.rows]
    """
    with open_source(source) as (stream, name):
        yield Reader(text_column, encoding=encoding).table(stream, name)


@dataclass
class FileRows:
    """The rows of one file, with their labels as typed.

    Attributes:
        role: What the header calls the labels: "label", "rating" or "".
        by_aspect: Whether the file had a column per aspect, so that a text now has a row for each.
    """

    corpus: Corpus
    role: str = ""
    by_aspect: bool = False


@dataclass(frozen=True)
class Reader:
    """The user's choices for reading one corpus, which may be several files. See `load_corpus`."""

    text_column: str | int | None = None
    label_column: str | int | None = None
    encoding: str | None = None
    labelled: bool | None = True
    by_aspect: bool = False
    meanings: Mapping[str, str] = field(default_factory=dict)

    def table(self, stream: IO[bytes], name: str) -> Table:
        """The table in an open file."""
        asked = [str(given) for given in (self.text_column, self.label_column) if given is not None]
        names = {name_key(given) for given in asked if not given.isdecimal()}

        def is_given(cell: str) -> bool:
            return bool(names) and name_key(cell) in names

        def choose_text(header: list[str], rows: list[list[str]], headed: bool) -> int:
            if self.text_column is None or (self.text_column == "text" and not headed):
                return columns.only_column(header, columns.text_candidates(header, rows), "text", name)
            return columns.given_column(header, str(self.text_column), "--text-column", name)

        hints = Hints(
            is_name=lambda cell: bool(role(cell)) or is_given(cell),
            is_value=lambda cell: is_value(cell) and not is_given(cell),
        )
        return read_table(stream, name, hints, choose_text, self.encoding)

    def read(
        self, stream: IO[bytes], name: str, file_class: str | None = None, alone: bool = False
    ) -> FileRows:
        """One file's rows.

        Args:
            file_class: The class in the file's name or folder. It labels the rows if no column does.
            alone: The file is the whole corpus, so any column that could hold labels comes before its name.
        """
        table = self.table(stream, name)
        rows, dropped = list(table.rows), {}
        if len(table.header) > 1 and rows and _is_total(rows[-1]):
            rows.pop()
            dropped["total"] = 1
        names = distinct_names([cell.strip() for cell in table.header])
        cells = {key: column(rows, index) for index, key in enumerate(names)}
        texts = cells.pop(names[table.text_index])
        corpus = Corpus(name, texts, [], cells, dropped=dropped, notes=table.notes)
        if self.labelled is False or not rows:
            return FileRows(corpus)

        found = self._label_candidates(table, rows)
        if self.label_column is None:
            named = any(role(table.header[index]) for index in found)
            if (aspects := annotations.aspect_columns(cells)) and (self.by_aspect or not named):
                return FileRows(annotations.long_form(corpus, aspects), by_aspect=True)
            # Beside pos.csv and neg.csv, a column of true and false is not the label. In may.csv it is.
            name_comes_first = not alone and (not table.headed or is_polarity_word(file_class or ""))
            if file_class is not None and not named and (name_comes_first or not found):
                corpus.labels = [file_class] * len(rows)
                corpus.notes.append("Labels: from the names of files or folders.")
                return FileRows(corpus)
        if self.labelled is None and not found:
            corpus.notes.append("No label column was found. To name one, give --label-column.")
            return FileRows(corpus)

        index = columns.only_column(table.header, found, "label", name)
        if index == table.text_index:
            raise KerasentiError(
                f"{name}: {columns.listed(table.header, found)} cannot be both the text and the label. "
                "Give --text-column and --label-column two different columns."
            )
        corpus.notes.append(f"Label column: {columns.listed(table.header, found)}.")
        return FileRows(_with_labels(corpus, cells.pop(names[index])), role(table.header[index]))

    def _label_candidates(self, table: Table, rows: list[list[str]]) -> list[int]:
        if self.label_column is not None:
            return [columns.given_column(table.header, str(self.label_column), "--label-column", table.name)]
        for index, cell in enumerate(table.header):
            if annotations.is_label_studio(cell, column(rows, index)):
                return [index]
        return columns.label_candidates(table.header, rows, table.text_index, table.headed, self.meanings)


def _is_total(row: list[str]) -> bool:
    first, *rest = filled(row) or [""]
    return name_key(first).rstrip(":") in _TOTALS and all(is_value(cell) or cell[0] == "=" for cell in rest)


def _with_labels(corpus: Corpus, cells: list[str]) -> Corpus:
    """Label the rows, and drop those that were given several labels."""
    labels = {}
    for cell in set(cells):
        check_computed(cell, corpus.name)
        labels[cell] = annotations.labels_in(cell)
    corpus.labels = [min(labels[cell], default="") for cell in cells]
    return without(corpus, ["conflicting" if len(labels[cell]) > 1 else "" for cell in cells])

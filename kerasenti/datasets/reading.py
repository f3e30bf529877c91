"""From a table to a corpus whose labels are still as typed."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO

from kerasenti.datasets import columns, names
from kerasenti.datasets.corpus import Corpus
from kerasenti.datasets.label_words import is_polarity_word, is_value
from kerasenti.datasets.table import read_table
from kerasenti.tables.headers import filled

_TOTALS = {"total", "sum", "合计", "总计"}


@dataclass
class Reader:
    """The user's choices for reading one corpus, which may be several files.

    `roles` collects what the files' headers call their labels: see `names.role`.
    """

    text_column: str | int | None = None
    label_column: str | int | None = None
    encoding: str | None = None
    labelled: bool = True
    roles: set[str] = field(default_factory=set)

    def read(self, stream: IO[bytes], name: str, label: str | None = None) -> Corpus:
        """One file's rows. `label`, from the file's place, is their class if no column is named as one."""
        table = read_table(stream, name, self.text_column, self.encoding, self.label_column)
        header, rows = table.header, list(table.rows)
        corpus = Corpus(name, [], [], notes=table.notes)
        last = filled(rows[-1]) if rows and len(header) > 1 else []
        if last and names.key(last[0]).rstrip(":") in _TOTALS and all(map(is_value, last[1:])):
            rows.pop()
            corpus.dropped["total"] = 1
        cells = {index: [row[index] for row in rows] for index in range(len(header))}
        corpus.texts = cells.pop(table.text_index)

        if self.labelled and rows:
            stem = PurePath(name).stem
            if label is None and self.label_column is None and len(header) == 1 and is_polarity_word(stem):
                label = stem
            own_labels = any(names.role(cell) in ("label", "rating") for cell in header)
            if label is not None and self.label_column is None and not own_labels:
                corpus.labels = [label] * len(rows)
                corpus.notes.append("Labels: from the names of files or folders.")
            else:
                if self.label_column is None:
                    index = columns.label_column(header, rows, table.text_index, table.headed, name)
                else:
                    index = columns.given_column(header, str(self.label_column), "--label-column", name)
                columns.check_apart(header, table.text_index, index, name)
                corpus.labels = cells.pop(index)
                corpus.notes.append(f"Label column: {columns.listed(header, [index])}.")
                self.roles.add(names.role(header[index]))
        unique = names.distinct([cell.strip() for cell in header])
        corpus.columns = {unique[index]: values for index, values in cells.items()}
        return corpus

"""Corpora in, tables out: the catalogue, the one reader for users' files, and the writer."""

from kerasenti.datasets.classes import Classes, class_order
from kerasenti.datasets.corpus import Corpus
from kerasenti.datasets.labels import normalise_labels
from kerasenti.datasets.limits import MAX_CLASSES, MAX_TEXT_LENGTH
from kerasenti.datasets.loading import load_corpus
from kerasenti.datasets.table import Table, open_table
from kerasenti.tables.writing import write_table

__all__ = [
    "MAX_CLASSES",
    "MAX_TEXT_LENGTH",
    "Classes",
    "Corpus",
    "Table",
    "class_order",
    "load_corpus",
    "normalise_labels",
    "open_table",
    "write_table",
]

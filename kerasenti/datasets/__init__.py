"""A corpus, its classes, the catalogue, and the choice of columns and labels in users' files."""

from kerasenti.datasets.classes import Classes
from kerasenti.datasets.corpus import Corpus
from kerasenti.datasets.loading import load_corpora, load_corpus
from kerasenti.datasets.reading import open_table
from kerasenti.datasets.schemes import MAX_CLASSES, normalise_labels
from kerasenti.tables.limits import MAX_TEXT_LENGTH
from kerasenti.tables.table import Table
from kerasenti.tables.writing import write_table

__all__ = [
    "MAX_CLASSES",
    "MAX_TEXT_LENGTH",
    "Classes",
    "Corpus",
    "Table",
    "load_corpora",
    "load_corpus",
    "normalise_labels",
    "open_table",
    "write_table",
]

"""The rows and the settings that the benchmarks share."""

import csv
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from kerasenti import load_corpus
from kerasenti.datasets import Corpus, splits

CORPUS = "online-shopping"

# The SLCABG paper's cleaning. Random vectors cost the same to train on as BERT's or CBOW's.
SHARED = {
    "stopwords": "stopwords-yang",
    "chinese_only": True,
    "lexicon": "dutir",
    "embedding": "random",
    "vocab_size": 35_000,
    "batch_size": 128,
    "validation": 0,
    "epochs": 1,
}
NETWORKS = {
    "slcabg": {
        **SHARED,
        "embedding_dim": 768,
        "train_embedding": False,
        "pooling": "window",
        "max_length": "max",
    },
    "bilstm-cnn": {**SHARED, "embedding_dim": 300, "train_embedding": True, "max_length": 100},
}


def sample(name: str, rows: int | None = None) -> Corpus:
    """The corpus, or a seeded sample of it, in a random order."""
    corpus = load_corpus(name)
    chosen = splits.sample(corpus.labels, rows or len(corpus), 0)
    return corpus.subset(np.random.default_rng(0).permutation(chosen).tolist())


def targets_of(corpus: Corpus) -> np.ndarray:
    return np.unique(corpus.labels, return_inverse=True)[1]


def write_csv(path: Path, corpus: Corpus, rows: int | None = None) -> Path:
    """Past the corpus's end, its rows come again, each with a number that keeps it distinct."""
    numbered = enumerate(cycle(zip(corpus.labels, corpus.texts, strict=True)))
    lines = ((label, text if row < len(corpus) else f"{text} {row}") for row, (label, text) in numbered)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("label", "review"), *islice(lines, rows or len(corpus))])
    return path

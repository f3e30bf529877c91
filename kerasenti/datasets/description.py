"""Describe a corpus."""

from collections import Counter
from statistics import mean, median
from typing import Any

from kerasenti.datasets import Corpus, class_order
from kerasenti.text import Tokenizer


def describe(corpus: Corpus) -> dict[str, Any]:
    """What `kerasenti corpus show` prints. Words are those of the default tokenizer."""
    labels, vocabulary, words = Counter(corpus.labels), set(), []
    for document in map(Tokenizer(), corpus.texts):
        vocabulary.update(document)
        words.append(len(document))

    def spread(lengths: list[int]) -> dict[str, float]:
        return {
            "min": min(lengths),
            "median": median(lengths),
            "mean": round(mean(lengths), 1),
            "max": max(lengths),
        }

    return {
        "name": corpus.name,
        "credit": corpus.credit,
        "rows": len(corpus),
        "labels": {name: labels[name] for name in class_order(labels)},
        **({"split": dict(Counter(corpus.split))} if corpus.split else {}),
        "dropped": corpus.dropped,
        "characters": spread(list(map(len, corpus.texts))),
        "words": spread(words),
        "vocabulary": len(vocabulary),
        "notes": corpus.notes,
    }

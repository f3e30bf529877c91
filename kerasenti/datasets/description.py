"""Describe a corpus."""

from collections import Counter
from itertools import zip_longest
from statistics import mean, median
from typing import Any

from kerasenti.datasets.classes import Classes
from kerasenti.datasets.corpus import Corpus
from kerasenti.text import Tokenizer


def describe(corpus: Corpus) -> dict[str, Any]:
    """What `kerasenti corpus show` prints: classes, lengths, dropped rows, and a few rows as a preview.

    Args:
        corpus: With or without labels. Its words are counted by the default tokenizer.

    Example:
        >>> describe(Corpus("mine", ["很好", "太差"], ["好评", "差评"]))["labels"]
        {'差评': 1, '好评': 1}
    """
    vocabulary, word_counts = set(), []
    for words in map(Tokenizer(), corpus.texts):
        vocabulary.update(words)
        word_counts.append(len(words))
    counts, classes, shown = Counter(corpus.labels), Classes.of(corpus.labels), corpus.preview()
    return {
        "name": corpus.name,
        "credit": corpus.credit,
        "rows": len(corpus),
        "labels": {classes.values[index]: counts[classes.values[index]] for index in classes.order},
        **({"split": dict(Counter(corpus.split))} if corpus.split else {}),
        "dropped": corpus.dropped,
        "characters": _spread(list(map(len, corpus.texts))),
        "words": _spread(word_counts),
        "vocabulary": len(vocabulary),
        "columns": list(corpus.columns),
        "notes": corpus.notes,
        "preview": [
            {"row": row, "label": label, "text": text}
            for row, label, text in zip_longest(shown.rows, shown.labels, shown.texts)
        ],
    }


def _spread(lengths: list[int]) -> dict[str, float]:
    return {
        "min": min(lengths),
        "median": median(lengths),
        "mean": round(mean(lengths), 1),
        "max": max(lengths),
    }

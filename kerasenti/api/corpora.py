"""Describe a corpus, or train on one."""

from collections import Counter
from pathlib import Path
from statistics import mean, median
from typing import TYPE_CHECKING, Any

from kerasenti import progress
from kerasenti.datasets import Corpus, class_order, load_corpus
from kerasenti.settings import DEFAULT_MODEL, Builder
from kerasenti.text import Tokenizer

if TYPE_CHECKING:
    from kerasenti.estimators.classifier import SentimentClassifier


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


def train(
    corpus: Corpus | str | Path,
    model: str | Builder = DEFAULT_MODEL,
    *,
    out: str | Path | None = None,
    **settings: Any,
) -> "SentimentClassifier":
    """Fit on a corpus, or on its training part if it comes split, and save to `out` if given."""
    from kerasenti.estimators import checkpoint
    from kerasenti.estimators.classifier import SentimentClassifier

    if out is not None:
        checkpoint.check_target(Path(out).expanduser())
    corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
    rows = corpus.part("train")
    if len(rows) < len(corpus):
        progress.say(f"Training on the {len(rows):,} rows of the train part.")
    fitted = SentimentClassifier(model, **settings).fit(rows.texts, rows.labels)
    if out is not None:
        fitted.save(out)
    return fitted

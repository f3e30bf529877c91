"""Train a model on a corpus, or score one. Rows labelled by dimension take a dimension-aware model."""

import os
from pathlib import Path
from typing import Any

from kerasenti.aspects.evaluation import score_opinions
from kerasenti.aspects.supervised import AspectClassifier, load_checkpoint
from kerasenti.classifier import SentimentClassifier
from kerasenti.datasets import Corpus, load_corpus
from kerasenti.runtime import checkpoint, scoring
from kerasenti.settings import DEFAULT_MODEL, Builder, model_name
from kerasenti.support import progress
from kerasenti.support.errors import unknown


def _column(corpus: Corpus, name: str) -> list[str]:
    columns = {key.strip().casefold(): values for key, values in corpus.columns.items()}
    if name.strip().casefold() not in columns:
        raise unknown("--dimension-column", name, corpus.columns)
    return columns[name.strip().casefold()]


def train(
    corpus: Corpus | str | Path,
    model: str | Builder = DEFAULT_MODEL,
    *,
    out: str | Path | None = None,
    dimension_column: str | None = None,
    **settings: Any,
) -> SentimentClassifier | AspectClassifier:
    """Fit on a corpus, or on its training part if it comes split, and save to `out` if given."""
    if out is not None:
        checkpoint.check_target(Path(out).expanduser())
    if not isinstance(corpus, Corpus):
        corpus = load_corpus(corpus, keep_repeats=dimension_column is not None)
    rows = corpus.part("train")
    if len(rows) < len(corpus):
        progress.say(f"Training on the {len(rows):,} rows of the train part.")
    fitted: SentimentClassifier | AspectClassifier
    if dimension_column is None:
        fitted = SentimentClassifier(model, **settings).fit(rows.texts, rows.labels)
    else:
        fitted = AspectClassifier(model_name(model), **settings).fit(
            rows.texts, _column(rows, dimension_column), rows.labels
        )
    if out is not None:
        fitted.save(out)
    return fitted


def evaluate(
    model: SentimentClassifier | AspectClassifier | str | os.PathLike[str],
    corpus: Corpus | str | Path,
    *,
    dimension_column: str = "dimension",
    **reading: Any,
) -> dict[str, Any]:
    """`rows`, `accuracy`, `precision`, `recall`, `f1`, and `confusion` with true `labels` down its rows.

    Of a corpus that comes split, the test part is scored, and `unseen` repeats the scores without the
    rows that also occur in its training part. `reading` goes to `load_corpus`.
    """
    fitted = model if isinstance(model, SentimentClassifier | AspectClassifier) else load_checkpoint(model)
    if not isinstance(corpus, Corpus):
        needs: dict[str, Any] = {"keep_repeats": True}
        if isinstance(fitted, SentimentClassifier):
            needs = {"classes": scoring.display_order(fitted)[0]}
        corpus = load_corpus(corpus, **reading | needs)
        for line in corpus.account():
            progress.say(line)
    if isinstance(fitted, SentimentClassifier):
        return scoring.score_corpus(fitted, corpus)
    test = corpus.part("test")
    return score_opinions(fitted, test.texts, _column(test, dimension_column), test.labels)

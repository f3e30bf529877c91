"""From a corpus to a checkpoint."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasenti.datasets import Corpus, load_corpora
from kerasenti.runtime import checkpoint, evaluation
from kerasenti.settings import DEFAULT_MODEL
from kerasenti.settings.declaring import parse
from kerasenti.settings.preparing import RowSettings
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.paths import cache_dir
from kerasenti.training.loading import ModelOrPath, load_model

if TYPE_CHECKING:
    from kerasenti.aspects.supervised import AspectClassifier
    from kerasenti.classifier import SentimentClassifier
    from kerasenti.training.models import Builder

Place = str | Path


class NotSavedError(KerasentiError):
    """Training finished, but the checkpoint could not be written where it was asked for.

    Attributes:
        model: The fitted model.
    """

    model: Any = None


def train(
    corpus: Corpus | Place | Sequence[Corpus | Place],
    model: "str | Builder | None" = None,
    *,
    out: Place | None = None,
    start_from: ModelOrPath = None,
    dimension_column: str | None = None,
    labels: Any = None,
    **settings: Any,
) -> "SentimentClassifier | AspectClassifier":
    """Fit a model on a corpus. If the corpus has an official split, only its train part is used.

    Args:
        corpus: A `Corpus`, a catalogue name or a path, or a list of those.
        model: A model's name, or a builder. The default is "fast".
        out: A folder for the checkpoint. It is checked before training starts.
        start_from: In place of `model`, a checkpoint of polarity classes to adapt to this corpus.
        dimension_column: Train a dimension-aware model, with the dimensions in this column.
        labels: What the corpus's labels mean, such as "喜欢=positive,讨厌=negative".
        settings: The model's settings.

    Example:
        model = train("hotel", "svm", out="checkpoints/hotel", C=1.0)
    """
    from kerasenti.aspects.supervised import AspectClassifier
    from kerasenti.classifier import SentimentClassifier

    sources = [corpus] if isinstance(corpus, Corpus | str | os.PathLike) else list(corpus)
    if start_from is not None and (model or dimension_column or settings.keys() - {"seed"}):
        raise KerasentiError("--from takes no --model, no --dimension-column, and no setting but seed.")
    base = None if start_from is None else load_model(start_from)
    if out is not None:
        checkpoint.check_target(Path(out), [*sources, start_from])
    if not isinstance(corpus, Corpus):
        corpus = load_corpora(sources, labels=labels, by_aspect=dimension_column is not None)
    elif labels:
        raise KerasentiError("labels is for reading a file. Give it to load_corpus, which made this corpus.")
    rows = corpus.training_part()
    if len(rows) < len(corpus):
        progress.say(
            f"The corpus has an official split. Training on the {len(rows):,} rows of its training part."
        )
    fitted: SentimentClassifier | AspectClassifier
    if base:
        from kerasenti.training.adaptation import adapt

        seed = parse(RowSettings, settings).seed
        fitted = SentimentClassifier.holding(adapt(base, rows.texts, rows.labels, seed=seed))
    elif dimension_column is None:
        fitted = SentimentClassifier(model or DEFAULT_MODEL, **settings).fit(rows.texts, rows.labels)
    else:
        dimensions = evaluation.column(rows, dimension_column)
        fitted = AspectClassifier(model or "bert-bigru", **settings).fit(rows.texts, dimensions, rows.labels)  # type: ignore[arg-type]
    if out is not None:
        save_or_rescue(fitted, Path(out))
    return fitted


def save_or_rescue(fitted: "SentimentClassifier | AspectClassifier", out: Path) -> None:
    """Save a model. If that fails, save it elsewhere and say where, so that the training is not lost."""
    try:
        fitted.save(out)
    except (KerasentiError, OSError) as error:
        rescued = _rescue(fitted)
        where = f"The trained model was saved to {rescued} instead." if rescued else "No other place worked."
        failure = NotSavedError(f"{error} {where}")
        failure.model = fitted
        raise failure from error


def _rescue(fitted: "SentimentClassifier | AspectClassifier") -> Path | None:
    for find_place in (lambda: cache_dir("rescued"), tempfile.gettempdir):
        with suppress(KerasentiError, OSError):
            folder = Path(tempfile.mkdtemp(prefix="checkpoint-", dir=find_place()))
            fitted.save(folder)
            return folder
    return None

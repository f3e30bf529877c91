"""From a checkpoint and a labelled corpus to scores."""

from pathlib import Path
from typing import Any

from kerasenti.datasets import Corpus, load_corpus
from kerasenti.runtime import evaluation
from kerasenti.runtime.trained import TrainedModel
from kerasenti.support import progress
from kerasenti.training.loading import ModelOrPath, load_any


def evaluate(
    model: ModelOrPath, corpus: Corpus | str | Path, *, dimension_column: str = "dimension", **reading: Any
) -> dict[str, Any]:
    """Score a model on labelled rows that it was not trained on.

    If the corpus has an official split, its test part is used.

    Args:
        model: A checkpoint's path, or a fitted model.
        corpus: A `Corpus`, or what `load_corpus` takes.
        dimension_column: For a dimension-aware model, the column of dimensions.
        reading: Keywords for `load_corpus`.

    Returns:
        `rows`, `accuracy`, `precision`, `recall`, `f1`, `macro_f1`, `auc`, `per_class`, and `confusion` with
        the true `labels` down its rows. These cover only the unseen rows, and are repeated under `unseen`.
        `seen` counts the other rows, and `all` has the same scores for every row. `official` says whether the
        rows are the test part of an official split.

    Example:
        evaluate("checkpoints/hotel", "held-out.csv")["accuracy"]
    """
    trained = load_any(model)
    if not isinstance(corpus, Corpus):
        if isinstance(trained, TrainedModel):
            reading["classes"] = trained.classes.ordered_names
            # A user's own model may have been trained on -1, 0 and 1.
            reading["zero_is_negative"] = trained.name == "general"
        else:
            reading["by_aspect"] = True
        corpus = load_corpus(corpus, **reading)
        for line in corpus.account():
            progress.say(line)
    if isinstance(trained, TrainedModel):
        scores = evaluation.score_reviews(trained, corpus)
    else:
        scores = evaluation.score_opinions(trained, corpus, dimension_column)
    return scores | {"official": "test" in (corpus.split or ())}

"""A study's predictions beside the reviews' texts. The store holds no text, so these need the corpus."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kerasenti.datasets import Corpus
from kerasenti.study.stats.scores import StudyScores

if TYPE_CHECKING:
    import pandas as pd

ERRORS = "errors.csv"
MOST_ERRORS = 500


def prediction_frame(scores: StudyScores, corpus: Corpus) -> "pd.DataFrame":
    """A row for each test row of each run."""
    import pandas as pd

    classes, texts, rows = (
        np.array(scores.classes, object),
        np.array(corpus.texts, object),
        np.array(corpus.rows),
    )
    probabilities = [f"p_{name}" for name in scores.classes]
    frames = [
        pd.DataFrame(
            {
                "configuration": label,
                "fold": fold,
                "seed": seed,
                "row": rows[run.rows],
                "text": texts[run.rows],
                "true": classes[run.true],
                "prediction": classes[run.probabilities.argmax(axis=1)],
                **dict(zip(probabilities, run.probabilities.T, strict=True)),
            }
        )
        for label, number in scores.labelled()
        for (fold, seed), run in scores.runs[number].items()
    ]
    if not frames:
        names = ["configuration", "fold", "seed", "row", "text", "true", "prediction", *probabilities]
        return pd.DataFrame(columns=names)
    return pd.concat(frames, ignore_index=True)


def confident_errors(scores: StudyScores, number: int, corpus: Corpus) -> tuple[list[str], list[list[Any]]]:
    """The header and rows of `errors.csv`: one configuration's errors, the most confident first.

    A row that was tested several times, with several seeds or under 5x2, has its mean probabilities.
    """
    total, times = np.zeros((len(corpus), len(scores.classes))), np.zeros(len(corpus))
    true = np.zeros(len(corpus), int)
    for run in scores.runs[number].values():
        total[run.rows] += run.probabilities
        times[run.rows] += 1
        true[run.rows] = run.true
    predicted, confidence = total.argmax(axis=1), total.max(axis=1) / np.maximum(times, 1)
    wrong = np.flatnonzero((times > 0) & (predicted != true))
    label, classes = scores.configurations[number]["label"], scores.classes
    return ["row", "text", "true", "prediction", "confidence", "configuration"], [
        [
            corpus.rows[place],
            corpus.texts[place],
            classes[true[place]],
            classes[predicted[place]],
            round(float(confidence[place]), 4),
            label,
        ]
        for place in wrong[np.argsort(-confidence[wrong], kind="stable")][:MOST_ERRORS]
    ]

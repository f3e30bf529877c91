"""Scores of a dimension-aware model on labelled opinions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kerasenti.aspects.supervised import OUTCOMES, AspectClassifier, outcomes
from kerasenti.support import metrics


def score_opinions(
    model: AspectClassifier, texts: Sequence[str], dimensions: Sequence[str], labels: Sequence[Any]
) -> dict[str, Any]:
    """Polarity scores for the given dimensions, and `detection_f1`, the micro-F1 of finding them unaided.

    Precision, recall and F1 are means over the polarities. A dimension that the model never saw is
    a missed detection, and takes the text's polarity over all the dimensions.
    """
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    probabilities = model.predict_proba(places)
    known = {name: number for number, name in enumerate(model.dimensions_)}
    rows = [row for row, name in enumerate(dimensions) if name.strip()]
    pairs = [(places[texts[row]], dimensions[row].strip()) for row in rows]
    polar = [
        probabilities[text, known[name]] if name in known else probabilities[text].sum(axis=0)
        for text, name in pairs
    ]
    matrix = metrics.confusion(outcomes(list(labels))[rows] - 1, np.array(polar)[:, 1:].argmax(axis=1), 3)
    found = {
        (text, model.dimensions_[number])
        for text, number in np.argwhere(probabilities[..., 0] < 0.5).tolist()
    }
    return {
        "rows": len(rows),
        **metrics.scores(matrix),
        "detection_f1": 2 * len(found & set(pairs)) / (len(found) + len(set(pairs))),
        "labels": list(OUTCOMES[1:]),
        "confusion": matrix.tolist(),
    }

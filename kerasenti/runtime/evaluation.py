"""A trained model's scores on labelled rows. Rows that it was trained on are kept out of the headline."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kerasenti.datasets import Classes, Corpus
from kerasenti.runtime.trained import OUTCOMES, Trained, TrainedAspectModel, TrainedModel
from kerasenti.support import metrics, progress
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.text.repeats import is_seen, repeat_hashes

Scores = dict[str, Any]


def score_reviews(model: TrainedModel, corpus: Corpus) -> Scores:
    """The scores that `kerasenti.evaluate` describes."""
    classes, test = model.classes, corpus.test_part()
    true = np.argsort(classes.order)[classes.numbers(test.labels)]
    seen = _seen_rows(model, corpus, test.texts)
    probabilities = model.ordered_proba(test.texts)
    polarities = classes.polarities and [classes.polarities[index] for index in classes.order]

    def score(rows: np.ndarray) -> Scores:
        return metrics.summary(true[rows], probabilities[rows], classes.ordered_names, polarities)

    return _unseen_and_all(score, seen, len(test))


def score_opinions(model: TrainedAspectModel, corpus: Corpus, dimension_column: str) -> Scores:
    """Polarity scores for the given dimensions, and `detection_f1`, the micro-F1 of finding the dimensions.

    A dimension that the model never saw counts as a missed detection. Its polarity is that of the whole text.
    """
    test = corpus.test_part()
    dimensions = [name.strip() for name in column(test, dimension_column)]
    true = outcomes(test.labels) - 1
    seen = _seen_rows(model, corpus, test.texts)
    places = {text: place for place, text in enumerate(dict.fromkeys(test.texts))}
    by_text = model.predict_proba(places)
    known = {name: number for number, name in enumerate(model.dimensions)}

    def polarity(row: int) -> np.ndarray:
        own = by_text[places[test.texts[row]], :, 1:]
        scores = own[known[dimensions[row]]] if dimensions[row] in known else own.sum(axis=0)
        return scores / scores.sum()

    def score(rows: np.ndarray) -> Scores:
        opinions = [row for row in rows.tolist() if dimensions[row]]
        if not opinions:
            raise KerasentiError(f"No row to score has a value in the column {dimension_column!r}.")
        given = {(test.texts[row], dimensions[row]) for row in opinions}
        found = {
            (text, model.dimensions[number])
            for text in {test.texts[row] for row in rows.tolist()}
            for number in np.flatnonzero(by_text[places[text], :, 0] < 0.5)
        }
        summary = metrics.summary(true[opinions], np.array(list(map(polarity, opinions))), OUTCOMES[1:], None)
        return summary | {"detection_f1": 2 * len(found & given) / (len(found) + len(given))}

    return _unseen_and_all(score, seen, len(test))


def column(corpus: Corpus, name: str) -> list[str]:
    """The values of the column that --dimension-column names, in any letter case."""
    columns = {key.strip().casefold(): values for key, values in corpus.columns.items()}
    if name.strip().casefold() not in columns:
        raise unknown("--dimension-column", name, corpus.columns)
    return columns[name.strip().casefold()]


def outcomes(labels: Sequence[Any]) -> np.ndarray:
    """Each opinion's index in `OUTCOMES`."""
    classes = Classes.of(labels)
    polarities = np.array(classes.require_polarities("a dimension-aware model"))
    return polarities[classes.numbers(labels)] + OUTCOMES.index("neutral")


def _seen_rows(model: Trained, corpus: Corpus, texts: Sequence[str]) -> np.ndarray | None:
    """Which of the texts the model was trained on, or None if that cannot be known."""
    fingerprints = model.seen
    if fingerprints is None:
        progress.say(
            "This checkpoint is from an older kerasenti, and has no record of its training texts. So "
            "evaluate cannot check whether it was trained on these rows. Train it again to get that check."
        )
        if not {"train", "test"} <= set(corpus.split or ()):
            return None
        progress.say("It is assumed to have been trained on this corpus's train part.")
        fingerprints = repeat_hashes(corpus.training_part().texts)
    seen = is_seen(texts, fingerprints)
    if seen.all():
        raise KerasentiError(
            f"The model was trained on all {len(texts):,} of these texts, or on repeats of them, so a score "
            "would be far too high. Evaluate it on other reviews, or use kerasenti study to cross-validate."
        )
    return seen


def _unseen_and_all(score: Callable[[np.ndarray], Scores], seen: np.ndarray | None, rows: int) -> Scores:
    whole = score(np.arange(rows))
    if seen is None:
        return {**whole, "seen": None, "all": whole}
    unseen = score(np.flatnonzero(~seen)) if seen.any() else whole
    return {**unseen, "seen": int(seen.sum()), "unseen": unseen, "all": whole}

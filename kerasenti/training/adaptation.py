"""`train --from`: adapts a trained model to a new domain, from a few labelled rows.

The base model is not changed. A logistic regression learns a correction to it:

    logits = log(base probabilities) @ (start + change) + tfidf(character n-grams) @ coefficients + biases

`start` gives each new class the base's score for the same polarity. L2 penalties pull everything else to
zero, so with no evidence the result is the base. Cross-validation chooses how strong they are.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from kerasenti.datasets import Classes, splits
from kerasenti.runtime.classical_predictor import ClassicalPredictor
from kerasenti.runtime.ngrams import Ngrams
from kerasenti.runtime.stack_predictor import Member, StackPredictor, log_probabilities
from kerasenti.runtime.trained import TrainedModel
from kerasenti.support import progress
from kerasenti.text import Tokenizer, Vocabulary
from kerasenti.text.repeats import is_seen, repeat_groups, repeat_hashes
from kerasenti.training.trainer import make_job

_LONGEST_NGRAM = 3
_MIN_COUNT = 2
# The n-grams' inverse penalty, as in scikit-learn. Smaller values stay closer to the base.
_C_VALUES = (0.3, 1.0, 3.0, 10.0, 30.0)
_CHANGE_PENALTY = 30.0
_BIAS_PENALTY = 3.0
_FOLDS = 5
# Folds are scored until they have held out this many rows.
_ENOUGH_HELD_ROWS = 2000
_TEXTS_AT_ONCE = 16_384


class _Correction(NamedTuple):
    weights: np.ndarray  # (base classes, classes)
    coefficients: np.ndarray  # (n-grams, classes)
    biases: np.ndarray


@dataclass(frozen=True)
class _Rows:
    base_scores: np.ndarray
    x: sparse.csr_array
    targets: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray) -> _Rows:
        return _Rows(self.base_scores[rows], self.x[rows], self.targets[rows], self.weights[rows])

    def log_probabilities(self, correction: _Correction) -> np.ndarray:
        logits = self.base_scores @ correction.weights + self.x @ correction.coefficients + correction.biases
        return log_softmax(logits, axis=1)

    def losses(self, log_probabilities: np.ndarray) -> np.ndarray:
        return -self.weights * log_probabilities[np.arange(len(self.targets)), self.targets]


def adapt(
    base: TrainedModel,
    texts: Iterable[str],
    labels: Iterable[Any],
    *,
    sample_weight: Iterable[float] | None = None,
    seed: int = 0,
) -> TrainedModel:
    """A model for the classes of these labels, which holds a copy of `base` and a correction to it.

    Args:
        base: A model whose classes have polarities. They need not be the classes of `labels`.
        texts: Reviews of the new domain.
        labels: One for each text.
        sample_weight: Each row's weight in the loss.
        seed: Of the folds that choose the penalty.

    Example:
        adapt(load_model("general"), corpus.texts, corpus.labels).save("checkpoints/mine")
    """
    job = make_job("svm", {"seed": seed}, (texts, labels), sample_weight=sample_weight)
    texts, start = job.train.texts, starting_weights(base.classes, job.classes)
    if base.seen is None:
        progress.say(
            "The checkpoint to start from has no record of its training texts, so evaluate cannot check "
            "test rows against them. Train it again to get that check."
        )
    elif seen := int(is_seen(texts, base.seen).sum()):
        progress.say(
            f"The model to start from was trained on {seen:,} of these rows, so they teach it little."
        )

    linear = ClassicalPredictor(Tokenizer(), {}, Vocabulary([]), "char-tfidf", _LONGEST_NGRAM)
    ngrams, x = Ngrams.fit(linear.symbols(texts), _LONGEST_NGRAM, _MIN_COUNT, tfidf=True)
    chunks = (texts[first : first + _TEXTS_AT_ONCE] for first in range(0, len(texts), _TEXTS_AT_ONCE))
    base_scores = np.concatenate([log_probabilities(base.predictor, chunk) for chunk in chunks])
    rows = _Rows(base_scores, x, job.train.targets, job.weights(job.train))

    c = _choose_c(rows, start, repeat_groups(texts), seed)
    correction = _fit(rows, start, c)
    linear.arrays.update(
        keys=ngrams.keys,
        idf=ngrams.idf,
        coefficients=correction.coefficients.astype(np.float32),
        intercepts=np.zeros(len(job.classes)),
        scale=np.array(1.0),
        learner=np.array("svm"),
    )
    members = [
        Member(base.predictor, base.family, base.settings, base.facts),
        Member(linear, "classical", {"features": linear.features, "ngrams": linear.ngrams}, {}),
    ]
    weights = np.vstack([correction.weights, np.eye(len(job.classes))])
    fingerprints = repeat_hashes(texts)
    return TrainedModel(
        name="adapted",
        family="stack",
        predictor=StackPredictor(members, weights, correction.biases),
        settings={"seed": seed},
        given=[],
        facts={"base": base.name, "C": c},
        history=[],
        seen=np.unique(fingerprints) if base.seen is None else np.union1d(base.seen, fingerprints),
        classes=job.classes,
    )


def starting_weights(base: Classes, new: Classes) -> np.ndarray:
    """`(base classes, new classes)`: each new class has the mean score of the base's nearest classes.

    So a neutral class that the base lacks starts halfway between its negative and positive ones.
    """
    base_signs = np.array(base.require_polarities("the model to start from"))
    new_signs = np.array(new.require_polarities("--from"))
    # The polarity decides first, and then the strength, as between "positive" and "very positive".
    distances = 10 * np.abs(base_signs[:, None] - new_signs)
    distances += np.abs(np.array(base.levels)[:, None] - np.array(new.levels))
    nearest = distances == distances.min(axis=0)
    return nearest / nearest.sum(axis=0)


def _choose_c(rows: _Rows, start: np.ndarray, groups: np.ndarray, seed: int) -> float:
    """The C with the lowest cross-validated loss, or the smallest if there are too few rows to tell."""
    first_rows = np.unique(groups, return_index=True)[1]
    if np.bincount(rows.targets[first_rows]).max() < _FOLDS:
        return _C_VALUES[0]
    # A class may have fewer rows than there are folds, so the folds are not stratified.
    folds = splits.kfold(np.zeros(len(groups)), groups, _FOLDS, seed)
    losses, held_rows = np.zeros(len(_C_VALUES)), 0
    for kept, held in folds:
        training, test = rows.take(kept), rows.take(held)
        losses += [test.losses(test.log_probabilities(_fit(training, start, c))).sum() for c in _C_VALUES]
        if (held_rows := held_rows + len(held)) >= _ENOUGH_HELD_ROWS:
            break
    return _C_VALUES[int(losses.argmin())]


def _fit(rows: _Rows, start: np.ndarray, c: float) -> _Correction:
    """Minimise the cross-entropy plus the penalties. The three kinds of parameter share one matrix."""
    base_classes, classes = start.shape
    centring = np.eye(base_classes) - 1 / base_classes
    ones = np.ones((len(rows.targets), 1))
    # Dividing a feature by the root of its penalty makes every penalty 1, so L-BFGS needs fewer steps.
    scales = np.r_[[_CHANGE_PENALTY**-0.5] * base_classes, [c**0.5] * rows.x.shape[1], _BIAS_PENALTY**-0.5]
    features = sparse.hstack([rows.base_scores @ centring, rows.x, ones], format="csr") @ sparse.diags_array(
        scales
    )
    offsets, true = rows.base_scores @ start, np.eye(classes)[rows.targets]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = log_softmax(offsets + features @ flat.reshape(-1, classes), axis=1)
        errors = (np.exp(scores) - true) * rows.weights[:, None]
        return rows.losses(scores).sum() + flat @ flat / 2, (features.T @ errors).ravel() + flat

    zeros = np.zeros(len(scales) * classes)
    found = minimize(loss_and_gradient, zeros, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    found = found.reshape(-1, classes) * scales[:, None]
    return _Correction(start + centring @ found[:base_classes], found[base_classes:-1], found[-1])

"""Trains a blend's linear members: SVM, NBSVM and naive Bayes on each channel of `runtime/channels.py`."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from kerasenti.datasets.splits import Split
from kerasenti.runtime.channels import CHANNELS, MODELS_PER_CHANNEL, channel_margins, scaled_norms
from kerasenti.runtime.estimates import Arrays
from kerasenti.runtime.ngrams import Ngrams, as_fitted_on, with_values
from kerasenti.settings.families import BlendSettings
from kerasenti.support import progress
from kerasenti.training.job import Job

_C = 0.5
_SMOOTHING = 0.5
_MIN_COUNT = 2


def fit_channels(
    job: Job[BlendSettings], channels: Iterable[Sequence[np.ndarray]], parts: Sequence[Split]
) -> tuple[Arrays, np.ndarray]:
    """The arrays of the fits on all rows, and the margins that a fit on each split gives its held rows."""
    targets, weights, classes, seed = (
        job.train.targets,
        job.weights(job.train),
        len(job.classes),
        job.settings.seed,
    )
    arrays: Arrays = {}
    margins = []
    with progress.bar("Linear models", len(CHANNELS)) as advance:
        for (name, longest), symbols in zip(CHANNELS.items(), channels, strict=True):
            ngrams, x = Ngrams.fit(symbols, longest, _MIN_COUNT, tfidf=True)
            fitted = {
                "keys": ngrams.keys,
                "idf": ngrams.idf,
                **_fit_channel(x, targets, weights, classes, seed),
            }
            arrays |= {f"{name}_{key}": array for key, array in fitted.items()}
            held_margins = [np.empty((0, MODELS_PER_CHANNEL, classes))]
            for kept, held in parts:
                # An n-gram that only the held rows made common would be unknown in a new row.
                known = as_fitted_on(x, kept, _MIN_COUNT)
                trial = _fit_channel(known[kept], targets[kept], weights[kept], classes, seed)
                held_margins.append(channel_margins(trial, known[held]))
            margins.append(np.concatenate(held_margins))
            advance(1)
    return arrays, np.concatenate(margins, axis=1)


def _fit_channel(
    x: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, classes: int, seed: int
) -> Arrays:
    """One-versus-rest: a column for each class or, of two classes, for the second alone."""

    def svm(features: sparse.csr_array, in_class: np.ndarray) -> np.ndarray:
        fitted = LinearSVC(C=_C, dual=True, tol=0.01, random_state=seed).fit(features, in_class, weights)
        return np.append(fitted.coef_[0], fitted.intercept_)

    presence = with_values(x, np.ones_like(x.data)).T
    columns: dict[str, list[np.ndarray]] = {"plain": [], "scaled": [], "ratios": []}
    modelled = list(range(classes))
    if classes == 2:
        modelled = [1]
    for number in modelled:
        in_class = targets == number
        inside, outside = (presence @ rows.astype(np.float32) + _SMOOTHING for rows in (in_class, ~in_class))
        ratios = np.log(inside / inside.sum() * outside.sum() / outside)
        norms = np.repeat(scaled_norms(x, ratios), np.diff(x.indptr))
        columns["plain"].append(svm(x, in_class))
        columns["scaled"].append(svm(with_values(x, x.data * ratios[x.indices] / norms), in_class))
        columns["ratios"].append(ratios)
    return {name: np.stack(each, axis=1).astype(np.float32) for name, each in columns.items()}

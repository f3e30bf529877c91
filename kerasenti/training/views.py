"""Three linear readings of one TF-IDF matrix, which err in different ways.

They are an SVM, an SVM on features scaled by naive Bayes's log-count ratios (Wang and Manning, 2012), and
those ratios' own sum. Each class is set against the rest; of two classes, only the second need be.
"""

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from kerasenti.training.learners import Arrays

VIEWS = 3

_C = 0.5
_SMOOTHING = 0.5


def _with_values(x: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, x.indices, x.indptr), shape=x.shape)


def _lengths(x: sparse.csr_array, ratios: np.ndarray) -> np.ndarray:
    """Each row's length once its features are scaled."""
    return np.sqrt(np.maximum(_with_values(x, x.data**2) @ ratios**2, 1e-12))


def fit_views(
    x: sparse.csr_array, targets: np.ndarray, weights: np.ndarray, classes: int, seed: int
) -> Arrays:
    def svm(features: sparse.csr_array, inside: np.ndarray) -> np.ndarray:
        fitted = LinearSVC(C=_C, dual=True, tol=0.01, random_state=seed).fit(features, inside, weights)
        return np.append(fitted.coef_[0], fitted.intercept_)

    present, columns = _with_values(x, np.ones_like(x.data)).T, []
    for inside in (targets == number for number in range(classes == 2, classes)):
        ours, others = (present @ side.astype(np.float32) + _SMOOTHING for side in (inside, ~inside))
        ratios = np.log(ours / ours.sum() * others.sum() / others)
        lengths = np.repeat(_lengths(x, ratios), np.diff(x.indptr))
        columns.append(
            (svm(x, inside), svm(_with_values(x, x.data * ratios[x.indices] / lengths), inside), ratios)
        )
    arrays = (np.stack(each, axis=1).astype(np.float32) for each in zip(*columns, strict=True))
    return dict(zip(("plain", "scaled", "ratios"), arrays, strict=True))


def view_margins(arrays: Arrays, x: sparse.csr_array) -> np.ndarray:
    """`(rows, VIEWS, classes)`."""
    plain, scaled, ratios = arrays["plain"], arrays["scaled"], arrays["ratios"]
    margins = np.stack(
        [
            x @ plain[:-1] + plain[-1],
            x @ (scaled[:-1] * ratios) / _lengths(x, ratios) + scaled[-1],
            # A quarter brings the sum to about the size of the others.
            _with_values(x, np.ones_like(x.data)) @ ratios / np.sqrt(np.diff(x.indptr) + 1)[:, None] / 4,
        ],
        axis=1,
    )
    return np.concatenate([-margins, margins], axis=2) if margins.shape[2] == 1 else margins

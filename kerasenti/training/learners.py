"""Fits scikit-learn's classical models, and keeps each as plain arrays for `runtime/estimates.py`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar

from kerasenti.runtime.estimates import Arrays, softmax
from kerasenti.runtime.ngrams import Matrix, unit_rows
from kerasenti.settings.families import ForestSettings, NaiveBayesSettings, NeighboursSettings, SvmSettings
from kerasenti.support.metrics import log_loss


def fit_scale(margins: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """Temperature scaling: the factor that gives softmax(factor * margins) the lowest loss on these rows.

    It changes no prediction.
    """

    def loss(log_scale: float) -> float:
        probabilities = softmax(margins * np.exp(log_scale))
        # Label smoothing keeps the factor finite when every row is right.
        smoothing = -np.log(probabilities + 1e-12).mean() / len(targets)
        return log_loss(targets, probabilities, weights) + smoothing

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 5), method="bounded").x))


def fit_svm(x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: SvmSettings) -> Arrays:
    from sklearn.svm import LinearSVC

    svm = LinearSVC(C=settings.C, random_state=settings.seed, max_iter=5000).fit(x, targets, weights)
    sides = np.array([-1.0, 1.0]) if len(svm.classes_) == 2 else 1.0  # Two classes share one hyperplane.
    return {"coefficients": svm.coef_.T * sides, "intercepts": svm.intercept_ * sides, "scale": np.array(2.0)}


def fit_naive_bayes(
    x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: NaiveBayesSettings
) -> Arrays:
    """Multinomial for n-grams. For averaged vectors it is Gaussian, with one variance for all classes."""
    from sklearn.naive_bayes import GaussianNB, MultinomialNB

    if sparse.issparse(x):
        bayes = MultinomialNB(alpha=settings.alpha).fit(x, targets, weights)
        coefficients, intercepts = bayes.feature_log_prob_, bayes.class_log_prior_
    else:
        bayes = GaussianNB().fit(x, targets, weights)
        coefficients = bayes.theta_ / np.maximum(bayes.class_prior_ @ bayes.var_, 1e-9)
        intercepts = np.log(bayes.class_prior_) - (coefficients * bayes.theta_).sum(axis=1) / 2
    return {"coefficients": coefficients.T, "intercepts": intercepts, "scale": np.array(1.0)}


def fit_neighbours(
    x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: NeighboursSettings
) -> Arrays:
    rows = sparse.csr_array(unit_rows(x).T)
    return {
        "data": rows.data,
        "indices": rows.indices,
        "indptr": rows.indptr,
        "votes": np.eye(targets.max() + 1)[targets] * weights[:, None],
        "k": np.array(min(settings.neighbours, len(targets))),
    }


def fit_forest(x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: ForestSettings) -> Arrays:
    """The nodes of all the trees go into one set of arrays. `roots` has each tree's first node."""
    from loky import cpu_count
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(settings.trees, random_state=settings.seed, n_jobs=cpu_count())
    trees = [member.tree_ for member in forest.fit(x, targets, weights).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [
        np.stack([tree.children_left, tree.children_right], axis=1) + root
        for tree, root in zip(trees, roots, strict=True)
    ]
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float32),
    }


LEARNERS: dict[str, Callable[[Matrix, np.ndarray, np.ndarray, Any], Arrays]] = {
    "nb": fit_naive_bayes,
    "svm": fit_svm,
    "knn": fit_neighbours,
    "rf": fit_forest,
}

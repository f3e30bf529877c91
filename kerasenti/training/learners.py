"""Each learner is a pair of functions: one fits to a dictionary of arrays, the other predicts from it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.preprocessing import normalize

from kerasenti.support.metrics import log_loss

Arrays = dict[str, np.ndarray]
Matrix = Any  # sparse or dense
Fit = Callable[[Matrix, np.ndarray, np.ndarray, Mapping[str, Any]], Arrays]

_DENSE_CELLS = 20_000_000


def fit_scale(margins: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """The factor that makes softmax(margins) the best probabilities for these rows.

    It changes no decision.
    """

    def loss(log_scale: float) -> float:
        # One imagined toss-up keeps the factor finite when every row is right.
        probabilities = softmax(margins * np.exp(log_scale), axis=1)
        return log_loss(targets, probabilities, weights) - np.log(probabilities + 1e-12).mean() / len(targets)

    return float(np.exp(minimize_scalar(loss, bounds=(-8, 5), method="bounded").x))


def margins(arrays: Arrays, x: Matrix) -> np.ndarray:
    return x @ arrays["coefficients"] + arrays["intercepts"]


def predict_linear(arrays: Arrays, x: Matrix) -> np.ndarray:
    return softmax(margins(arrays, x) * arrays["scale"], axis=1)


def fit_svm(x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: Mapping[str, Any]) -> Arrays:
    from sklearn.svm import LinearSVC

    svm = LinearSVC(C=settings["C"], random_state=settings["seed"], max_iter=5000).fit(x, targets, weights)
    sides = np.array([-1.0, 1.0]) if len(svm.classes_) == 2 else 1.0
    return {"coefficients": svm.coef_.T * sides, "intercepts": svm.intercept_ * sides, "scale": np.array(2.0)}


def fit_nb(x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: Mapping[str, Any]) -> Arrays:
    """Multinomial for n-grams. Averaged vectors take Gaussian naive Bayes with one variance per dimension."""
    from sklearn.naive_bayes import GaussianNB, MultinomialNB

    if sparse.issparse(x):
        bayes = MultinomialNB(alpha=settings["alpha"]).fit(x, targets, weights)
        coefficients, intercepts = bayes.feature_log_prob_, bayes.class_log_prior_
    else:
        bayes = GaussianNB().fit(x, targets, weights)
        coefficients = bayes.theta_ / np.maximum(bayes.class_prior_ @ bayes.var_, 1e-9)
        intercepts = np.log(bayes.class_prior_) - (coefficients * bayes.theta_).sum(axis=1) / 2
    return {"coefficients": coefficients.T, "intercepts": intercepts, "scale": np.array(1.0)}


def fit_knn(x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: Mapping[str, Any]) -> Arrays:
    rows = sparse.csr_array(normalize(x).T)
    votes = np.eye(targets.max() + 1)[targets] * weights[:, None]
    neighbours = np.array(min(settings["neighbours"], len(targets)))
    return {
        "data": rows.data,
        "indices": rows.indices,
        "indptr": rows.indptr,
        "votes": votes,
        "k": neighbours,
    }


def predict_knn(arrays: Arrays, x: Matrix) -> np.ndarray:
    """The nearest rows vote in proportion to their cosine similarity."""
    votes, k = arrays["votes"], int(arrays["k"])
    known = sparse.csr_array(
        (arrays["data"], arrays["indices"], arrays["indptr"]), shape=(x.shape[1], len(votes))
    )
    known = known if sparse.issparse(x) else known.toarray()

    def vote(rows: Matrix) -> np.ndarray:
        similarity = _dense(normalize(rows) @ known)
        nearest = np.argpartition(-similarity, k - 1, axis=1)[:, :k]
        say = np.maximum(np.take_along_axis(similarity, nearest, axis=1), 0)
        # A text like no other gets the classes' shares.
        totals = np.einsum("rn,rnc->rc", say, votes[nearest]) + 1e-6 * votes.mean(axis=0)
        return totals / totals.sum(axis=1, keepdims=True)

    return _by_chunk(vote, x, len(votes))


def fit_rf(x: Matrix, targets: np.ndarray, weights: np.ndarray, settings: Mapping[str, Any]) -> Arrays:
    from loky import cpu_count
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(settings["trees"], random_state=settings["seed"], n_jobs=cpu_count())
    trees = [member.tree_ for member in forest.fit(x, targets, weights).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [
        np.stack([t.children_left, t.children_right], 1) + root for t, root in zip(trees, roots, strict=True)
    ]
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float32),
    }


def predict_rf(arrays: Arrays, x: Matrix) -> np.ndarray:
    """Walks all the trees at once. A leaf has a negative feature number."""
    roots, children, feature, threshold = (
        arrays[name] for name in ("roots", "children", "feature", "threshold")
    )

    def walk(rows: Matrix) -> np.ndarray:
        values = _dense(rows).astype(np.float32, copy=False)
        leaves = np.tile(roots, len(values))
        moving = np.flatnonzero(feature[leaves] >= 0)
        for _ in range(len(feature)):
            if not len(moving):
                break
            nodes = leaves[moving]
            right = values[moving // len(roots), feature[nodes]] > threshold[nodes]
            leaves[moving] = nodes = children[nodes, right.view(np.int8)]
            moving = moving[feature[nodes] >= 0]
        return arrays["shares"][leaves].reshape(len(values), len(roots), -1).mean(axis=1, dtype=np.float64)

    return _by_chunk(walk, x, x.shape[1] + len(roots))


def _dense(x: Matrix) -> np.ndarray:
    return x.toarray() if sparse.issparse(x) else x


def _by_chunk(function: Callable[[Matrix], np.ndarray], x: Matrix, cells_per_row: int) -> np.ndarray:
    size = max(1, _DENSE_CELLS // cells_per_row)
    return np.concatenate([function(x[start : start + size]) for start in range(0, x.shape[0], size)])


LEARNERS: dict[str, tuple[Fit, Callable[[Arrays, Matrix], np.ndarray]]] = {
    "nb": (fit_nb, predict_linear),
    "svm": (fit_svm, predict_linear),
    "knn": (fit_knn, predict_knn),
    "rf": (fit_rf, predict_rf),
}

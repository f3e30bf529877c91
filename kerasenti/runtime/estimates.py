"""Probabilities from the stored arrays of a linear model, of nearest neighbours, or of a forest.

scikit-learn fits these models, and `training/learners.py` turns them into arrays. So a checkpoint holds no
pickle, and prediction does not need scikit-learn.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from kerasenti.runtime.ngrams import Matrix, unit_rows

Arrays = dict[str, np.ndarray]

_DENSE_CELLS = 20_000_000


def softmax(logits: np.ndarray) -> np.ndarray:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def margins(arrays: Arrays, x: Matrix) -> np.ndarray:
    return x @ arrays["coefficients"] + arrays["intercepts"]


def predict_linear(arrays: Arrays, x: Matrix) -> np.ndarray:
    """`scale` is the inverse of the temperature that calibrates the margins."""
    return softmax(margins(arrays, x) * arrays["scale"])


def predict_neighbours(arrays: Arrays, x: Matrix) -> np.ndarray:
    """The nearest rows vote in proportion to their cosine similarity."""
    votes, k = arrays["votes"], int(arrays["k"])
    known = sparse.csr_array(
        (arrays["data"], arrays["indices"], arrays["indptr"]), shape=(x.shape[1], len(votes))
    )
    known = known if sparse.issparse(x) else known.toarray()

    def vote(rows: Matrix) -> np.ndarray:
        similarity = _dense(unit_rows(rows) @ known)
        nearest = np.argpartition(-similarity, k - 1, axis=1)[:, :k]
        weights = np.maximum(np.take_along_axis(similarity, nearest, axis=1), 0)
        # A text that is like no other gets the class priors.
        totals = np.einsum("rn,rnc->rc", weights, votes[nearest]) + 1e-6 * votes.mean(axis=0)
        return totals / totals.sum(axis=1, keepdims=True)

    return _by_chunk(vote, x, len(votes))


def predict_forest(arrays: Arrays, x: Matrix) -> np.ndarray:
    """Walks down all the trees at once. A leaf has a negative feature number."""
    roots, children = arrays["roots"], arrays["children"]
    feature, threshold = arrays["feature"], arrays["threshold"]

    def walk(rows: Matrix) -> np.ndarray:
        values = _dense(rows).astype(np.float32, copy=False)
        leaves = np.tile(roots, len(values))
        moving = np.flatnonzero(feature[leaves] >= 0)
        for _ in range(len(feature)):  # No tree is deeper than this.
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


PREDICT = {"nb": predict_linear, "svm": predict_linear, "knn": predict_neighbours, "rf": predict_forest}

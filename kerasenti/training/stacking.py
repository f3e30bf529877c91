"""Learns how far to trust each member of a blend. The fit is by likelihood, so it also calibrates."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# How hard the weights, and the classes' offsets, are held to their starting values.
_STIFFNESS = 12.0
_OFFSET_STIFFNESS = 2.0


def blend(margins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Probabilities from `(rows, members, classes)`. `weights` has one per member, then one per class."""
    return softmax(_logits(margins, weights), axis=1)


def _logits(margins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    members = margins.shape[1]
    return np.einsum("rmc,m->rc", margins, weights[:members]) + weights[members:]


def fit_weights(margins: np.ndarray, targets: np.ndarray, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
    """`blend`'s weights, from margins on rows that the members did not see. `rows` weighs those rows.

    With few rows the members' weights keep the proportions of `start`. Their common scale is freer.
    """
    members, classes = margins.shape[1:]
    true, direction = np.eye(classes)[targets], start / np.linalg.norm(start)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(_logits(margins, weights), axis=1)
        errors = (np.exp(logs) - true) * rows[:, None]
        change = weights[:members] - start
        pull = np.append(
            _STIFFNESS * (change - 0.9 * direction * (change @ direction)),
            _OFFSET_STIFFNESS * weights[members:],
        )
        slope = np.append(np.einsum("rmc,rc->m", margins, errors), errors.sum(axis=0))
        return -rows @ (logs * true).sum(axis=1) + pull @ np.append(
            change, weights[members:]
        ), slope + 2 * pull

    return minimize(loss, np.append(start, np.zeros(classes)), jac=True, method="L-BFGS-B").x

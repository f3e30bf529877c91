"""Stacking: a logistic model learns a weight for each member of a blend. That also calibrates the blend."""

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from kerasenti.runtime.blend_predictor import blend_logits

# L2 penalties: on the weights' distance from their starting values, and on the classes' biases.
_WEIGHT_PENALTY = 12.0
_BIAS_PENALTY = 2.0
# Scaling all the weights together only changes the temperature, so it is spared this much of the penalty.
_SPARED = 0.9
# With fewer rows, chance alone could make the weights negative, and the blend would reverse its members.
_FEW_ROWS = 100
_LEAST_SHARE_OF_START = 0.25


def fit_weights(
    margins: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """The weights for `blend_logits`, from the members' margins on rows that they were not trained on.

    With few rows, the weights keep the proportions of `start`.
    """
    members, classes = margins.shape[1:]
    true, direction = np.eye(classes)[targets], start / np.linalg.norm(start)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(blend_logits(margins, weights), axis=1)
        cross_entropy = -row_weights @ (log_probabilities * true).sum(axis=1)
        errors = (np.exp(log_probabilities) - true) * row_weights[:, None]
        gradient = np.append(np.einsum("rmc,rc->m", margins, errors), errors.sum(axis=0))

        change, biases = weights[:members] - start, weights[members:]
        penalised_change = change - _SPARED * direction * (change @ direction)
        pull = np.append(_WEIGHT_PENALTY * penalised_change, _BIAS_PENALTY * biases)
        return cross_entropy + pull @ np.append(change, biases), gradient + 2 * pull

    lowest = np.full(members + classes, -np.inf)
    if len(targets) < _FEW_ROWS:
        lowest[:members] = _LEAST_SHARE_OF_START * start
    first = np.append(start, np.zeros(classes))
    return minimize(loss_and_gradient, first, jac=True, method="L-BFGS-B", bounds=Bounds(lowest)).x


def cross_fitted_predictions(
    margins: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, start: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """Each row's prediction by weights that were fitted without its fold, so that the accuracy is honest."""
    predictions = np.empty(len(targets), int)
    for fold in np.unique(folds):
        held = folds == fold
        weights = fit_weights(margins[~held], targets[~held], row_weights[~held], start)
        predictions[held] = blend_logits(margins[held], weights).argmax(axis=1)
    return predictions

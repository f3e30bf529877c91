"""The smallest difference that a study can detect, worked out before it runs."""

import numpy as np
from scipy import special

from kerasenti.study.stats.intervals import t_half_width
from kerasenti.study.stats.significance import fold_correction

POWER = 0.8

# Typical of the networks in the three replications: the share of test rows that just one of two
# configurations gets right, and the standard deviation that training adds to one fold's difference.
_DISAGREEMENT = 0.06
_TRAINING_NOISE = 0.003


def detectable_difference(
    protocol: str, test_rows: int, folds: int, configurations: int = 2, seeds: int = 1
) -> float:
    """The smallest true difference that is found 80% of the time, at the 5% level. 0.012 is 1.2 points.

    It is a guide: models that disagree more than ours, or train less steadily, need a larger difference.

    Args:
        test_rows: Of one fold.
        folds: 1 for a single split, and 10 for 5x2.
        configurations: The points on the curve. One is compared with each of the others.
        seeds: Training seeds for each fold.
    """
    comparisons = max(configurations - 1, 1)
    alpha = 0.05 / comparisons
    variance = _DISAGREEMENT / test_rows + _TRAINING_NOISE**2 / seeds
    if folds == 1:
        return float((special.ndtri(1 - alpha / 2) + special.ndtri(POWER)) * np.sqrt(variance))
    if protocol == "5x2":
        # The F statistic is about 1 + difference^2 / variance, over an estimate with 5 degrees of freedom.
        estimate = special.chdtri(5, 1 - POWER) / 5
        return float(np.sqrt((special.fdtri(10, 5, 1 - alpha) * estimate - 1) * variance))
    degrees, error = comparisons * (folds - 1), np.sqrt(variance * fold_correction(folds))
    return t_half_width(error, degrees, alpha) + float(special.stdtrit(degrees, POWER) * error)

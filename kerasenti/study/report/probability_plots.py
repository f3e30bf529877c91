"""Curves drawn from predicted probabilities: ROC, precision-recall and reliability."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from kerasenti.plotting import style
from kerasenti.plotting.labels import shortened
from kerasenti.plotting.messages import _, class_name
from kerasenti.study.report.factors import Labelled
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support import metrics

_LINE_STYLES = ("-", "--", "-.", ":")  # So that curves differ in black and white too.


def plot_roc(axes: Axes, scores: StudyScores, chosen: Labelled, target: int) -> Axes:
    """The ROC curve of the class numbered `target`, against the rest."""
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.6)
    for members, probabilities, look in _lines(scores, chosen, target, metrics.roc_area, "AUC"):
        axes.plot(*metrics.roc_curve(members, probabilities), **look)
    axes.set(xlabel=_("False positive rate"), ylabel=_("True positive rate"))
    return _finished(axes, scores, target, "lower right")


def plot_precision_recall(axes: Axes, scores: StudyScores, chosen: Labelled, target: int) -> Axes:
    """The precision-recall curve of the class numbered `target`, against the rest."""
    for members, probabilities, look in _lines(scores, chosen, target, metrics.average_precision, "AP"):
        recall, precision = metrics.precision_recall_curve(members, probabilities)
        axes.plot(np.append(0, recall), np.append(precision[0], precision), **look)
    axes.set(xlabel=_("Recall"), ylabel=_("Precision"))
    return _finished(axes, scores, target, "lower left")


def _lines(
    scores: StudyScores,
    chosen: Labelled,
    target: int,
    area: Callable[[np.ndarray, np.ndarray], float],
    area_name: str,
) -> Iterator[tuple[np.ndarray, np.ndarray, dict]]:
    """Each configuration's rows, pooled over its runs. Its area is the mean over runs, as in the tables."""
    for place, ((label, number), look) in enumerate(zip(chosen, style.looks(), strict=False)):
        runs = [(run.true == target, run.probabilities[:, target]) for run in scores.runs[number].values()]
        if areas := [area(*run) for run in runs if 0 < run[0].sum() < len(run[0])]:
            members, probabilities = map(np.concatenate, zip(*runs, strict=True))
            name = f"{style.legend_label(label, 24)} ({area_name} {np.mean(areas):.3f})"
            line = _LINE_STYLES[place % len(_LINE_STYLES)]
            yield members, probabilities, {"label": name, "color": look["color"], "ls": line, "lw": 1.2}


def _finished(
    axes: Axes, scores: StudyScores, target: int, corner: Literal["lower left", "lower right"]
) -> Axes:
    if target != scores.positive:
        axes.set_title(shortened(class_name(scores.classes[target])))
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc=corner)
    return axes


def plot_calibration(axes: Axes, scores: StudyScores, chosen: Labelled) -> Axes:
    """A reliability diagram. A marker's area follows the number of rows in its bin."""
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.8)
    for (label, number), look in zip(chosen, style.looks(), strict=False):
        true, probabilities = scores.pooled(number)
        rows, expected, observed = metrics.reliability(true, probabilities).T
        name = f"{style.legend_label(label, 24)} (ECE {metrics.calibration_error(true, probabilities):.3f})"
        axes.plot(expected, observed, markersize=3, linewidth=1, label=name, **look)
        axes.scatter(expected, observed, 150 * rows / rows.sum(), **look)
    if len(scores.classes) == 2:
        name = shortened(class_name(scores.classes[1]))
        axes.set(xlabel=_("Predicted probability of {name}", name=name), ylabel=_("Observed frequency"))
    else:
        axes.set(xlabel=_("Probability of the predicted class"), ylabel=_("Accuracy"))
    style.legend_beside(axes)
    return axes

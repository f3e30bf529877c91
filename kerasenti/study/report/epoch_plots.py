"""Accuracy and loss after each epoch."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from kerasenti.plotting import style
from kerasenti.plotting.messages import N_, _
from kerasenti.study.report.factors import Labelled
from kerasenti.study.stats.intervals import across_folds
from kerasenti.study.stats.scores import StudyScores

# Each part of the rows, with its name, line style and colour.
_PARTS = {
    "train": (N_("Training"), "--", style.COLOURS[1]),
    "validation": (N_("Validation"), ":", style.COLOURS[2]),
    "test": (N_("Test"), "-", style.COLOURS[0]),
}


def plot_epochs(axes: Axes, scores: StudyScores, chosen: Labelled, measure: str) -> Axes:
    """`measure` is "accuracy" or "loss". Only the epochs that every run reached are drawn."""
    if len(chosen) == 1:
        _one_model(axes, scores, chosen[0][1], measure)
    else:
        _several_models(axes, scores, chosen, measure)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel=_("Epoch"), ylabel=_("Accuracy (%)") if measure == "accuracy" else _("Loss"))
    axes.grid(axis="y")
    if measure == "accuracy":
        _published_peaks(axes, scores, chosen)
        title = _("Test (dashed: training)") if len(chosen) > 1 else None
        axes.legend(title=title, ncols=2 if len(chosen) > 4 else 1)
    return axes


def _curve(scores: StudyScores, number: int, part: str, measure: str) -> np.ndarray | None:
    """Four rows: the epochs, the means over the folds, and their intervals' ends."""
    key, epochs = f"{part}_{measure}", scores.by_epoch(number)
    if not all(key in record for records in epochs for record in records):
        return None
    estimates = [across_folds([record[key] for record in records]) for records in epochs]
    values = np.maximum([(each.mean, each.low, each.high) for each in estimates], 0).T
    if measure == "accuracy":
        values = 100 * np.minimum(values, 1)
    return np.vstack([np.arange(1, len(epochs) + 1), values])


def _one_model(axes: Axes, scores: StudyScores, number: int, measure: str) -> None:
    for part, (name, line, colour) in _PARTS.items():
        if (curve := _curve(scores, number, part, measure)) is not None:
            epochs, mean, low, high = curve
            axes.plot(epochs, mean, line, color=colour, marker="o", markersize=3, label=_(name))
            axes.fill_between(epochs, low, high, color=colour, alpha=0.15, linewidth=0)


def _several_models(axes: Axes, scores: StudyScores, chosen: Labelled, measure: str) -> None:
    for (label, number), look in zip(chosen, style.looks(), strict=False):
        if (train := _curve(scores, number, "train", measure)) is not None:
            axes.plot(*train[:2], "--", alpha=0.45, markersize=3, **look)
        if (test := _curve(scores, number, "test", measure)) is not None:
            axes.plot(*test[:2], label=style.legend_label(label, 24), markersize=3, **look)


def _published_peaks(axes: Axes, scores: StudyScores, chosen: Labelled) -> None:
    drawn = False
    for (_label, number), look in zip(chosen, style.looks(), strict=False):
        peak = scores.published.values.get(scores.configurations[number]["model"], {})
        if "epoch" in peak and "accuracy" in peak:
            axes.plot(peak["epoch"], peak["accuracy"], **style.PUBLISHED | {"color": look["color"]})
            drawn = True
    if drawn:
        grey: dict[str, Any] = style.PUBLISHED | {"color": style.GREY}
        axes.plot([], [], ls="", label=_("Published peak"), **grey)

"""Curves by factor, by epoch and of reliability. Each function draws on the axes it is given."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from kerasenti.plotting.style import COLOURS, GREY, MARKERS
from kerasenti.study.report.factors import Point, points, title
from kerasenti.study.results import Results
from kerasenti.study.stats.intervals import across_folds
from kerasenti.support import metrics

_INCHES_PER_DIGIT = 0.095
_THEIRS: dict[str, Any] = {"marker": "D", "markersize": 5, "markerfacecolor": "white"}
_INSIDE: dict[str, Any] = {"textcoords": "offset points", "bbox": {"fc": "white", "ec": "none", "pad": 1}}


def _accuracies(results: Results, series: Sequence[Point]) -> tuple[np.ndarray, np.ndarray]:
    """Means in percent, and the distances to their intervals' ends."""
    estimates = [results.estimate(point.number) for point in series]
    mean, low, high = 100 * np.array([(each.mean, each.low, each.high) for each in estimates]).T
    return mean, np.array([mean - low, high - mean])


def _published(results: Results, factor: str) -> dict[str, float]:
    published = results.published
    return {name: each["accuracy"] for name, each in published.values.items() if factor == published.factor}


def plot_factor(axes: Axes, results: Results, factor: str) -> Axes:
    """Accuracy against a factor: a curve if its values are numbers, and bars if not."""
    lines = points(results, factor)
    numeric = all(point.place is not None for series in lines.values() for point in series)
    (_curve if numeric else _bars)(axes, results, factor, lines)
    if len(lines) > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    elif _published(results, factor):
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), fontsize=8, borderaxespad=0.1)
    return axes


def _curve(axes: Axes, results: Results, factor: str, lines: dict[str, list[Point]]) -> None:
    ticks: dict[float, str] = {}
    for (name, series), colour, marker in zip(lines.items(), cycle(COLOURS), cycle(MARKERS), strict=False):
        series = sorted(series, key=lambda point: point.place or 0)
        places = [point.place or 0 for point in series]
        axes.errorbar(
            places,
            *_accuracies(results, series),
            color=colour,
            marker=marker,
            capsize=3,
            elinewidth=0.8,
            label=name,
        )
        ticks |= {place: point.tick for place, point in zip(places, series, strict=True)}
        if len(lines) == 1:
            for place, point in zip(places, series, strict=True):
                folds = 100 * np.array(results.fold_scores(point.number))
                axes.plot([place] * len(folds), folds, ".", color=GREY, alpha=0.5, markersize=4, zorder=1)
    if published := {float(x): y for x, y in _published(results, factor).items() if x[0].isdigit()}:
        axes.plot(
            *zip(*sorted(published.items()), strict=True),
            ":",
            label=results.published.label,
            color=COLOURS[1],
            **_THEIRS,
        )
    ticks = {place: f"{place:,.12g}" for place in published} | ticks
    if min(ticks) > 0 and max(ticks) / min(ticks) >= 12:
        axes.set_xscale("log")
        axes.minorticks_off()
    # Of ticks that would overprint each other, the first stands.
    scaled = np.log(sorted(ticks)) if axes.get_xscale() == "log" else np.array(sorted(ticks))
    widest = max(len(line) for tick in ticks.values() for line in tick.splitlines())
    inches = axes.bbox.width / axes.figure.dpi
    gap = np.ptp(scaled) * max(1 / 9, _INCHES_PER_DIGIT * widest / inches)
    shown: dict[float, float] = {}
    for place, position in zip(sorted(ticks), scaled, strict=True):
        if position - max(shown.values(), default=-np.inf) >= gap:
            shown[place] = position
    axes.set_xticks(list(shown), [ticks[place] for place in shown])
    axes.set(xlabel=title(factor), ylabel="Test accuracy (%)")
    axes.margins(x=0.08)
    axes.grid(axis="y")


def _bars(axes: Axes, results: Results, factor: str, lines: dict[str, list[Point]]) -> None:
    """Bars start from the accuracy of always answering the largest class."""
    counts = results.study["labels"].values()
    base = 100 * max(counts) / sum(counts)
    names = list(dict.fromkeys(point.label for series in lines.values() for point in series))
    published = _published(results, factor)
    names += [name for name in published if name not in names]
    height = 0.75 / len(lines)
    for offset, ((name, series), colour) in enumerate(zip(lines.items(), cycle(COLOURS), strict=False)):
        mean, errors = _accuracies(results, series)
        places = (
            np.array([names.index(point.label) for point in series])
            + (offset - (len(lines) - 1) / 2) * height
        )
        bars = axes.barh(
            places,
            mean - base,
            height,
            base,
            xerr=errors,
            color=colour,
            label=name,
            error_kw={"linewidth": 0.9, "capsize": 2},
        )
        values = [f"{value:.1f}" for value in mean]
        if published:  # Beyond a bar's end, a published point could cover it.
            for place, value in zip(places, values, strict=True):
                axes.annotate(value, (base, place), (3, 0), va="center", fontsize=8, **_INSIDE)
        else:
            axes.bar_label(bars, values, padding=3, fontsize=8)
    if published:
        rows = [names.index(name) for name in published]
        axes.plot(
            list(published.values()),
            rows,
            ls="",
            label=results.published.label,
            color=COLOURS[1],
            zorder=5,
            **_THEIRS,
        )
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.set(xlabel=f"Test accuracy (%),\nfrom the largest class's share ({base:.1f})", ylabel=title(factor))
    axes.margins(x=0.12)
    axes.grid(axis="x")


def plot_epochs(axes: Axes, results: Results, chosen: Sequence[tuple[str, int]], measure: str) -> Axes:
    """`accuracy` or `loss` per epoch, over the epochs that every fold reached."""
    styles: dict[str, dict[str, Any]] = {
        "train": {"linestyle": "--"},
        "validation": {"linestyle": ":"},
        "test": {},
    }
    alone = len(chosen) == 1
    for (label, number), colour, marker in zip(chosen, cycle(COLOURS), cycle(MARKERS), strict=False):
        epochs = results.by_epoch(number)
        for part, own_colour in zip(styles, (COLOURS[1], COLOURS[2], COLOURS[0]), strict=True):
            key = f"{part}_{measure}"
            if not all(key in record for record in epochs[0]) or (part == "validation" and not alone):
                continue
            estimates = [across_folds([record[key] for record in records]) for records in epochs]
            mean, low, high = np.array([(e.mean, e.low, e.high) for e in estimates]).T * (
                100 if measure == "accuracy" else 1
            )
            steps = np.arange(1, len(epochs) + 1)
            name = part.capitalize() if alone else label if part == "test" else None
            style = {
                "color": own_colour if alone else colour,
                "marker": marker,
                "markersize": 3,
                **styles[part],
            }
            axes.plot(steps, mean, label=name, alpha=1 if alone or part == "test" else 0.45, **style)
            if alone:
                axes.fill_between(
                    steps,
                    np.maximum(low, 0),
                    np.minimum(high, 100),
                    color=own_colour,
                    alpha=0.15,
                    linewidth=0,
                )
        peak = results.published.values.get(results.configurations[number]["model"], {})
        if measure == "accuracy" and "epoch" in peak:
            axes.plot(peak["epoch"], peak["accuracy"], color=colour, **_THEIRS)
    if measure == "accuracy" and any("epoch" in peak for peak in results.published.values.values()):
        axes.plot([], [], ls="", label="Published peak", color=GREY, **_THEIRS)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="Epoch", ylabel="Accuracy (%)" if measure == "accuracy" else "Cross-entropy loss")
    axes.grid(axis="y")
    if measure == "accuracy":
        heading = None if alone else "Test (dashed: training)"
        axes.legend(fontsize=8, title=heading, title_fontsize=8, ncols=1 + (len(chosen) > 4))
    return axes


def plot_calibration(axes: Axes, results: Results, chosen: Sequence[tuple[str, int]]) -> Axes:
    """A reliability diagram. A marker's area follows the rows in its bin."""
    labels = list(results.study["labels"])
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for (label, number), colour, marker in zip(chosen, cycle(COLOURS), cycle(MARKERS), strict=False):
        true, probabilities = results.pooled(number)
        rows, said, came = metrics.reliability(true, probabilities).T
        name = f"{fill(label, 28)} (ECE {metrics.calibration_error(true, probabilities):.3f})"
        axes.plot(said, came, color=colour, marker=marker, markersize=3, linewidth=1, label=name)
        axes.scatter(said, came, 150 * rows / rows.sum(), colour, marker=marker)
    about = labels[1] if len(labels) == 2 else "the prediction"
    axes.set(xlabel=f"Stated probability of {about}", ylabel="Share of rows in which it came true")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return axes

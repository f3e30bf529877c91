"""The study's metric against one factor. Each function draws on the axes that it is given."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from kerasenti.plotting import style
from kerasenti.plotting.labels import shortened
from kerasenti.plotting.messages import stored
from kerasenti.study.report.factors import Point, points
from kerasenti.study.report.titles import factor_title, label_title, percent_axis, value_title
from kerasenti.study.stats.scores import StudyScores

_INCHES_PER_DIGIT = 0.095
_WIDTH_OF_A_SCORE = 0.5  # Inches.
_MOST_TICKS = 10
_LOG_SCALE_RATIO = 12  # Of the largest value to the smallest.


def is_numeric(lines: Mapping[str, Sequence[Point]]) -> bool:
    return all(point.place is not None for series in lines.values() for point in series)


def plot_factor(axes: Axes, scores: StudyScores, factor: str) -> Axes:
    """Means with their intervals: joined as a curve if the values are numbers, and one to a row if not."""
    lines = points(scores, factor)
    published = {
        name: figures[scores.metric]
        for name, figures in scores.published.values.items()
        if factor == scores.published.factor and scores.metric in figures
    }
    (_curve if is_numeric(lines) else _rows)(axes, scores, factor, lines, published)
    if len(lines) > 1:
        style.legend_beside(axes, gap=0 if is_numeric(lines) else _WIDTH_OF_A_SCORE)
    elif published:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.1)
    return axes


def _means(scores: StudyScores, series: Sequence[Point]) -> tuple[np.ndarray, np.ndarray]:
    """Means in percent, and the distances to their intervals' ends."""
    estimates = [scores.estimate(point.number) for point in series]
    mean, low, high = 100 * np.array([(each.mean, each.low, each.high) for each in estimates]).T
    return mean, np.array([mean - low, high - mean])


def _curve(
    axes: Axes, scores: StudyScores, factor: str, lines: dict[str, list[Point]], published: dict[str, float]
) -> None:
    ticks: dict[float, str] = {}
    for (name, series), look in zip(lines.items(), style.looks(), strict=False):
        series = sorted(series, key=lambda point: point.place or 0)
        places = [point.place or 0 for point in series]
        label = style.legend_label(label_title(name))
        axes.errorbar(places, *_means(scores, series), capsize=3, elinewidth=0.8, label=label, **look)
        ticks |= {place: point.tick for place, point in zip(places, series, strict=True)}
        if len(lines) == 1:
            for place, point in zip(places, series, strict=True):
                repeats = (scores.fold_scores if scores.folds > 1 else scores.seed_scores)(point.number)
                dots = 100 * np.array(repeats)
                axes.plot([place] * len(dots), dots, ".", color=style.GREY, alpha=0.5, markersize=4, zorder=1)
    theirs = sorted((float(x), y) for x, y in published.items() if x.replace(".", "", 1).isdecimal())
    if theirs:
        label = style.legend_label(stored(scores.published.label), 70)
        axes.plot(*zip(*theirs, strict=True), ":", label=label, **style.PUBLISHED)
    _set_ticks(axes, {place: f"{place:,.12g}" for place, _score in theirs} | ticks)
    axes.set(xlabel=factor_title(factor), ylabel=percent_axis(scores))
    axes.margins(x=0.08)
    axes.grid(axis="y")


def _set_ticks(axes: Axes, ticks: dict[float, str]) -> None:
    """Choose the scale, and label each swept value unless it would overprint the label before it."""
    positions = np.array(sorted(ticks))
    if min(ticks) > 0 and max(ticks) / min(ticks) >= _LOG_SCALE_RATIO:
        axes.set_xscale("log")
        axes.minorticks_off()
        positions = np.log(positions)
    widest = max(len(line) for tick in ticks.values() for line in tick.splitlines())
    inches = axes.bbox.width / axes.figure.dpi
    gap = np.ptp(positions) * max(1 / _MOST_TICKS, _INCHES_PER_DIGIT * widest / inches)
    labelled, last = [], -np.inf
    for place, position in zip(sorted(ticks), positions, strict=True):
        if position - last >= gap:
            labelled.append(place)
            last = position
    axes.set_xticks(labelled, [ticks[place] for place in labelled])


def _rows(
    axes: Axes, scores: StudyScores, factor: str, lines: dict[str, list[Point]], published: dict[str, float]
) -> None:
    theirs = {value_title(factor, name): score for name, score in published.items()}
    names = list(dict.fromkeys([*(point.label for series in lines.values() for point in series), *theirs]))
    offsets = (np.arange(len(lines)) - (len(lines) - 1) / 2) * 0.7 / len(lines)
    for (name, series), offset, look in zip(lines.items(), offsets, style.looks(), strict=False):
        means, errors = _means(scores, series)
        rows = np.array([names.index(point.label) for point in series]) + offset
        label = style.legend_label(label_title(name))
        axes.errorbar(means, rows, xerr=errors, linestyle="", capsize=2, elinewidth=1, label=label, **look)
        for row, mean in zip(rows, means, strict=True):
            style.beside_row(axes, row, f"{mean:.2f}", look["color"])
    if theirs:
        label = style.legend_label(stored(scores.published.label), 70)
        axes.plot(
            list(theirs.values()), list(map(names.index, theirs)), ls="", label=label, **style.PUBLISHED
        )
    axes.set_yticks(range(len(names)), map(shortened, names))
    axes.set(xlabel=percent_axis(scores), ylabel=factor_title(factor), ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x")

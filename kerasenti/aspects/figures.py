"""The figures of a report: complaints, the groups' scores, and the trend."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from os.path import commonprefix

import numpy as np
from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kerasenti.aspects.results import Overview, Summary
from kerasenti.aspects.scores import FEW_REVIEWS, Cell
from kerasenti.aspects.wording import dimension_name, group_name, shown
from kerasenti.plotting.labels import one_line, shortened, wrapped
from kerasenti.plotting.messages import _, class_name
from kerasenti.plotting.style import COLOURS, GREY, MARKERS

MAX_ROWS = 20
MAX_LINES = 6

_LABEL_WIDTH = 44
_TREND_LINES = 4
_MOST_MARKERS = 60
_DAYS = {"day": 1, "week": 7, "month": 30}
_POSITIVE, _NEGATIVE = COLOURS[:2]


def most_mentioned(summary: Summary, limit: int) -> list[Cell]:
    """The overall cells of the `limit` most mentioned groups, best first."""
    kept = set(sorted(summary.ranking, key=lambda cell: -cell.mentions)[:limit])
    return [cell for cell in summary.ranking if cell in kept]


def distinct_labels(names: Sequence[str], width: int = _LABEL_WIDTH) -> list[str]:
    """The names, shortened to about `width` columns so that no two are the same.

    Names that begin alike, as a product's variants do, keep their start and the part where they differ.
    """
    names = [one_line(name) for name in names]
    labels = [shortened(name, width) for name in names]
    alike = defaultdict(list)
    for place, label in enumerate(labels):
        alike[label].append(place)
    for places in alike.values():
        shared = commonprefix([names[place] for place in places])  # noqa: RUF071 (They are not paths.)
        if len(places) > 1 and any(names[place] != shared for place in places):
            start = shortened(shared, width // 3).removesuffix("…")
            resume = max(len(shared) - 4, len(start))  # A few shared characters give the context.
            for place in places:
                labels[place] = f"{start}…{shortened(names[place][resume:], width - width // 3)}"
    if max(Counter(labels).values()) > 1:
        return [f"{number}. {label}" for number, label in enumerate(labels, start=1)]
    return labels


def _group_labels(summary: Summary, groups: Sequence[Cell]) -> list[str]:
    labels = distinct_labels([group_name(summary, cell.group) for cell in groups])
    return [wrapped(label, _LABEL_WIDTH // 2 + 6) for label in labels]


def _dimension_labels(summary: Summary, keys: Sequence[str]) -> list[str]:
    return distinct_labels([dimension_name(summary, key) for key in keys], 24)


def complaints(summary: Summary, overview: Overview) -> Figure:
    ranked = overview.complaints
    figure = Figure(figsize=(6.5, 1.5 + 0.27 * len(ranked)))
    axes = figure.add_subplot(title=_("Complaints by dimension"), xlabel=_("Reviews"))
    bars = axes.barh(range(len(ranked)), [each.reviews for each in ranked], color=_NEGATIVE, height=0.7)
    axes.bar_label(bars, [f"{each.reviews:,}" for each in ranked], padding=3)
    axes.set_yticks(range(len(ranked)), _dimension_labels(summary, [each.subject for each in ranked]))
    axes.set(ylim=(len(ranked) - 0.4, -0.6), xlim=(0, 1.12 * max(ranked[0].reviews, 1)))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return figure


def trend(summary: Summary, overview: Overview) -> Figure:
    periods, step = overview.trend, _DAYS[overview.every or "day"]
    days = date2num([date.fromisoformat(period.name) for period in periods])
    reviews = np.array([period.reviews for period in periods])
    figure = Figure(figsize=(6.5, 6.2))
    shares, complained, counts = figure.subplots(3, sharex=True, height_ratios=[2, 2, 1])

    polarities = {"positive": _POSITIVE, "negative": _NEGATIVE}
    polarities |= {"neutral": GREY} if overview.has_neutral else {}
    lines = [
        (shares, class_name(name), colour, [getattr(period, name) for period in periods])
        for name, colour in polarities.items()
    ]
    keys = [each.subject for each in overview.complaints[:_TREND_LINES]]
    for key, label, colour in zip(keys, _dimension_labels(summary, keys), COLOURS[2:], strict=False):
        lines.append((complained, label, colour, [period.complaints.get(key, 0) for period in periods]))
    few, size = reviews < FEW_REVIEWS, 4 if len(periods) <= _MOST_MARKERS else 2
    for (axes, label, colour, numbers), marker in zip(lines, MARKERS, strict=False):
        values = np.array(numbers) / reviews
        axes.plot(days, values, color=colour, marker=marker, ms=size, linewidth=1.2, label=f" {label}")
        axes.plot(days[few], values[few], linestyle="", color=colour, marker=marker, ms=size + 1, mfc="white")

    shares.set(title=_("Share of reviews by polarity"), ylim=(-0.04, 1.04))
    complained.set(title=_("Share of reviews with each of the main complaints"))
    highest = max(complained.get_ylim()[1], 0.05)
    complained.set_ylim(-0.04 * highest, highest)
    for axes in shares, complained:
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        axes.grid(axis="y")
    counts.bar(days, reviews, width=0.8 * step, color="#999999")
    counts.set(title=_("Reviews"), xlim=(days[0] - step, days[-1] + step))
    counts.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    if days[-1] - days[0] <= 12.5 * step:
        counts.set_xticks(days)
    else:
        counts.xaxis.set_major_locator(AutoDateLocator(minticks=4, maxticks=10))
    counts.xaxis.set_major_formatter(DateFormatter("%Y-%m" if overview.every == "month" else "%Y-%m-%d"))
    counts.tick_params(axis="x", labelrotation=30)
    for text in counts.get_xticklabels():
        text.set(ha="right", rotation_mode="anchor")
    return figure


def _grid(summary: Summary, groups: Sequence[Cell]) -> list[list[Cell | None]]:
    cells = {(cell.group, cell.dimension): cell for cell in summary.scores}
    return [[cells.get((whole.group, key)) for key in summary.dimensions] for whole in groups]


def ranking(summary: Summary, groups: Sequence[Cell]) -> Figure:
    figure = Figure(figsize=(6.5, 1.5 + 0.36 * len(groups)))
    axes = figure.add_subplot(title=_("Score over all mentions"), ylim=(len(groups) - 0.5, -0.5))
    for row, cell in enumerate(groups):
        axes.hlines(row, cell.low, cell.high, color=COLOURS[0])
        axes.plot(cell.score, row, "o", ms=4, color=COLOURS[0], mfc="white" if cell.few else COLOURS[0])
    axes.set_yticks(range(len(groups)), _group_labels(summary, groups))
    values = axes.secondary_yaxis("right")
    values.set_yticks(range(len(groups)), [f"{shown(cell)} ({cell.mentions:,})" for cell in groups])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.grid(axis="x")
    return figure


def heat_map(summary: Summary, groups: Sequence[Cell]) -> Figure:
    grid, keys = _grid(summary, groups), summary.dimensions
    figure = Figure(figsize=(max(6.5, 2.4 + 0.62 * len(keys)), 1.9 + 0.45 * len(groups)))
    axes = figure.add_subplot(title=_("Score by dimension"))
    scores = [[cell.score if cell else np.nan for cell in row] for row in grid]
    # A score from few reviews is often extreme by chance, so its cell is faded.
    opacity = np.array([[0.25 if cell and cell.few else 1.0 for cell in row] for row in grid])
    image = axes.imshow(scores, cmap="RdBu", vmin=-1, vmax=1, aspect="auto", alpha=opacity)
    figure.colorbar(image, pad=0.02)
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            text = f"{shown(cell)}\n({cell.mentions:,})" if cell else _("none")
            colour = "white" if cell and not cell.few and abs(cell.score) > 0.6 else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=7.5, color=colour)
    axes.set_xticks(
        range(len(keys)), _dimension_labels(summary, keys), rotation=30, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(len(groups)), _group_labels(summary, groups))
    axes.spines[:].set_visible(False)
    return figure


def radar(summary: Summary, groups: Sequence[Cell]) -> Figure:
    figure = Figure(figsize=(6.5, 5.4))
    axes = figure.add_subplot(projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * np.pi, len(summary.dimensions) + 1)
    lines = []
    for cells, colour, marker in zip(_grid(summary, groups), COLOURS, MARKERS, strict=False):
        scores = np.array([cell.score if cell else np.nan for cell in [*cells, cells[0]]])
        lines += axes.plot(angles, scores, color=colour, marker=marker, ms=4, linewidth=1.2)
        few = [place for place, cell in enumerate(cells) if cell and cell.few]
        axes.plot(angles[few], scores[few], linestyle="", color=colour, marker=marker, ms=6, mfc="white")
    axes.set_ylim(-1.15, 1.05)
    axes.set_xticks(angles[:-1], _dimension_labels(summary, summary.dimensions))
    axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["-1", "", "0", "", "+1"], color=GREY)
    axes.plot(np.linspace(0, 2 * np.pi, 181), np.zeros(181), color=GREY, linewidth=0.8, zorder=1)
    axes.set(rlabel_position=180 / len(summary.dimensions))
    axes.tick_params(axis="x", pad=8)
    axes.spines["polar"].set_visible(False)
    figure.legend(lines, _group_labels(summary, groups), loc="outside upper center", ncols=2)
    return figure

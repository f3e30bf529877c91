"""Figures made of small panels: confusion matrices and word clouds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kerasenti.plotting import style
from kerasenti.plotting.labels import shortened
from kerasenti.plotting.messages import _, class_name, stored
from kerasenti.study.report.factors import Labelled
from kerasenti.study.stats.scores import StudyScores

_MAX_NUMBERED_CLASSES = 10


def grid(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels of the given size in inches, up to three in a row."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure((max(width * columns, 4), height * rows + 0.3))
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def confusion_grid(scores: StudyScores, chosen: Labelled) -> Figure:
    """Counts, summed over folds and averaged over seeds. The shade is their share of the true class."""
    labels = [shortened(class_name(name), 16) for name in scores.classes]
    side = min(1.7 + 0.45 * len(labels), 7)
    figure, panels = grid(len(chosen), side, side - 0.2)
    for axes, (name, number) in zip(panels, chosen, strict=True):
        folds = [
            np.mean(list(map(scores.confusion, runs)), axis=0) for runs in scores.by_fold(number).values()
        ]
        counts = np.sum(folds, axis=0)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        # A mesh stays a vector drawing in the PDF, and is quicker than an image.
        edges = np.arange(len(labels) + 1) - 0.5
        axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1)
        axes.invert_yaxis()
        if len(labels) <= _MAX_NUMBERED_CLASSES:
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if shares[row, column] > 0.55 else "black"
                axes.text(column, row, f"{count:,.0f}", ha="center", va="center", color=colour)
            crowded = len(labels) > 2 and max(map(len, labels)) > 3
            slanted: dict[str, Any] = {"rotation": 35, "ha": "right"} if crowded else {}
            axes.set_xticks(range(len(labels)), labels, fontsize=8, **slanted)
            axes.set_yticks(range(len(labels)), labels, fontsize=8)
        axes.set(
            title=shortened(name, 26), xlabel=_("Predicted class"), ylabel=_("True class"), aspect="equal"
        )
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def word_clouds(clouds: Sequence[dict[str, Any]]) -> Figure:
    from wordcloud import WordCloud

    figure, panels = grid(len(clouds), 3.4, 2.9)
    for axes, cloud, look in zip(panels, clouds, style.looks(), strict=False):
        drawing = WordCloud(
            str(style.chinese_font()),
            width=400,
            height=310,
            scale=2.5,
            background_color="white",
            prefer_horizontal=1,
            color_func=lambda *_word, colour=look["color"], **_layout: colour,
            random_state=0,
        )
        axes.imshow(drawing.generate_from_frequencies(cloud["words"]).to_array(), interpolation="none")
        axes.set(title=shortened(stored(cloud["title"])))
        axes.set_axis_off()
    return figure

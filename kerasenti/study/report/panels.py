"""Figures made of small panels: confusion matrices and word clouds."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kerasenti.plotting.style import COLOURS, chinese_font
from kerasenti.study.results import Results

_MAX_NUMBERED_CLASSES = 10


def grid(count: int, width: float, height: float, columns: int = 3) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels of the given size in inches."""
    columns = min(count, 2 if count == 4 else columns)
    rows = math.ceil(count / columns)
    figure = Figure((max(width * columns, 4), height * rows + 0.3))
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def confusion_grid(results: Results, chosen: Sequence[tuple[str, int]]) -> Figure:
    """Counts summed over folds, shaded by their share of the true class."""
    labels = list(results.study["labels"])
    side = min(1.7 + 0.45 * len(labels), 7)
    figure, panels = grid(len(chosen), side, side - 0.2)
    for axes, (name, number) in zip(panels, chosen, strict=True):
        counts = np.sum([results.confusion(run) for run in results.runs[number].values()], axis=0)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        if len(labels) <= _MAX_NUMBERED_CLASSES:
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if shares[row, column] > 0.55 else "black"
                axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
            slanted: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(labels) > 2 else {}
            axes.set_xticks(range(len(labels)), labels, fontsize=8, **slanted)
            axes.set_yticks(range(len(labels)), labels, fontsize=8)
        axes.set(title=name, xlabel="Predicted", ylabel="True")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def word_clouds(clouds: Sequence[dict[str, Any]]) -> Figure:
    from wordcloud import WordCloud

    figure, panels = grid(len(clouds), 3.4, 2.9)
    for axes, cloud, colour in zip(panels, clouds, cycle(COLOURS), strict=False):
        drawing = WordCloud(
            str(chinese_font()),
            width=400,
            height=310,
            scale=2.5,
            background_color="white",
            prefer_horizontal=1,
            color_func=lambda *_, colour=colour, **__: colour,
            random_state=0,
        )
        axes.imshow(drawing.generate_from_frequencies(cloud["words"]).to_array())
        axes.set(title=cloud["title"])
        axes.set_axis_off()
    return figure

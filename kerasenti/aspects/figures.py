"""The ranking, heat map and radar chart of groups' scores."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from kerasenti.aspects.results import Summary
from kerasenti.aspects.scores import Cell
from kerasenti.plotting.style import COLOURS, GREY, MARKERS

MAX_ROWS = 20
_MAX_LINES = 6
_LABEL_WIDTH = 24


def shown(cell: Cell) -> str:
    return f"{cell.score:+.2f}{'*' * cell.few}"


def most_mentioned(summary: Summary, limit: int) -> list[Cell]:
    """The overall cells of the `limit` most mentioned groups, best first."""
    kept = set(sorted(summary.ranking, key=lambda cell: -cell.mentions)[:limit])
    return [cell for cell in summary.ranking if cell in kept]


def _label(name: str) -> str:
    name = " ".join(name.split())
    return name if cell_len(name) <= _LABEL_WIDTH else f"{set_cell_size(name, _LABEL_WIDTH - 1)}…"


def _grid(summary: Summary, groups: Sequence[Cell]) -> list[list[Cell | None]]:
    cells = {(cell.group, cell.dimension): cell for cell in summary.scores}
    return [[cells.get((whole.group, key)) for key in summary.dimensions] for whole in groups]


def ranking(summary: Summary, groups: Sequence[Cell]) -> Figure:
    figure = Figure(figsize=(6.5, 1.5 + 0.3 * len(groups)))
    axes = figure.add_subplot(title="Score over all mentions", ylim=(len(groups) - 0.5, -0.5))
    for row, cell in enumerate(groups):
        axes.hlines(row, cell.low, cell.high, color=COLOURS[0])
        axes.plot(cell.score, row, "o", ms=4, color=COLOURS[0], mfc="white" if cell.few else COLOURS[0])
    axes.set_yticks(range(len(groups)), [_label(cell.group) for cell in groups])
    values = axes.secondary_yaxis("right")
    values.set_yticks(range(len(groups)), [f"{shown(cell)} ({cell.mentions:,})" for cell in groups])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.grid(axis="x")
    return figure


def heat_map(summary: Summary, groups: Sequence[Cell]) -> Figure:
    grid, keys = _grid(summary, groups), summary.dimensions
    figure = Figure(figsize=(max(6.5, 2.4 + 0.62 * len(keys)), 1.9 + 0.45 * len(groups)))
    axes = figure.add_subplot(title="Score by dimension")
    scores = [[cell.score if cell else np.nan for cell in row] for row in grid]
    figure.colorbar(axes.imshow(scores, cmap="RdBu", vmin=-1, vmax=1, aspect="auto"), pad=0.02)
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            text = f"{shown(cell)}\n({cell.mentions:,})" if cell else "none"
            colour = "white" if cell and abs(cell.score) > 0.6 else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=7.5, color=colour)
    axes.set_xticks(range(len(keys)), map(_label, keys), rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(groups)), [_label(cell.group) for cell in groups])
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
    axes.set_xticks(angles[:-1], map(_label, summary.dimensions))
    axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["-1", "", "0", "", "+1"], color=GREY)
    axes.plot(np.linspace(0, 2 * np.pi, 181), np.zeros(181), color=GREY, linewidth=0.8, zorder=1)
    axes.set(rlabel_position=180 / len(summary.dimensions))
    axes.tick_params(axis="x", pad=8)
    axes.spines["polar"].set_visible(False)
    figure.legend(lines, [_label(cell.group) for cell in groups], loc="outside upper center", ncols=3)
    return figure


# Each figure's function, the most groups it shows, and its key.
FIGURES = {
    "ranking": (ranking, MAX_ROWS, "Lines: 95% interval. In brackets: mentions."),
    "heatmap": (heat_map, MAX_ROWS, "In brackets: mentions."),
    "radar": (radar, _MAX_LINES, "A hollow point rests on few reviews."),
}

"""Boxes, arrows and grids, from which the course's diagrams are made."""

from collections.abc import Sequence
from typing import Any

from matplotlib import pyplot
from matplotlib.patches import FancyBboxPatch, Rectangle

from kerasenti.course.checks.tools import Phrase
from kerasenti.plotting.style import chinese_font

Point = tuple[float, float]
Words = str | tuple[str, str]  # The same in both languages, or English and Chinese.

BLUE, ORANGE, GREEN, GREY, WHITE = "#CFE5F5", "#FBD9BF", "#CDEBDD", "#EEEEEE", "#FFFFFF"
INK = "#333333"
FONTS = ["DejaVu Sans", "Noto Sans CJK SC"]
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "size": 10, "color": INK, "family": FONTS}
_INCHES_PER_UNIT = 0.75


class Sketch:
    """A drawing 12 units wide, with y counted down from the top."""

    def __init__(self, language: str) -> None:
        chinese_font()
        self.language = language
        self.figure = pyplot.figure()
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()

    def size(self, height: float) -> None:
        self.figure.set_size_inches(12 * _INCHES_PER_UNIT, height * _INCHES_PER_UNIT)
        self.axes.set(xlim=(0, 12), ylim=(height, 0))

    def text(self, x: float, y: float, words: Words, **style: Any) -> None:
        text = words if isinstance(words, str) else Phrase(*words).say(self.language)
        self.axes.text(x, y, text, **_TEXT | style)

    def box(self, x: float, y: float, words: Words, colour: str = BLUE, size: Point = (1.2, 0.6)) -> None:
        """A rounded box, centred on (x, y)."""
        corner, rounded = (x - size[0] / 2, y - size[1] / 2), "round,pad=0,rounding_size=0.1"
        self.axes.add_patch(FancyBboxPatch(corner, *size, boxstyle=rounded, fc=colour, ec=INK, lw=0.8))
        self.text(x, y, words)

    def arrow(self, start: Point, end: Point, width: float = 1, bend: float = 0) -> None:
        style = {"arrowstyle": "-|>", "color": INK, "lw": width, "connectionstyle": f"arc3,rad={bend}"}
        self.axes.annotate("", end, start, arrowprops={**style, "shrinkA": 0, "shrinkB": 0})

    def row(
        self,
        x: float,
        y: float,
        cells: Sequence[Any],
        colours: Sequence[str] | str = WHITE,
        width: float = 0.7,
    ) -> None:
        """Cells side by side, the first one centred on (x, y)."""
        for number, cell in enumerate(cells):
            colour, centre = colours if isinstance(colours, str) else colours[number], x + number * width
            self.axes.add_patch(
                Rectangle((centre - width / 2, y - 0.25), width, 0.5, fc=colour, ec=INK, lw=0.6)
            )
            self.text(centre, y, cell if isinstance(cell, tuple) else str(cell))

    def chain(self, steps: Sequence[tuple[Words, Words]], y: float = 0.7) -> list[float]:
        """Boxes from left to right, joined by arrows, each with a note under it. Returns their centres."""
        pitch = 12 / len(steps)
        centres, width = [pitch * (number + 0.5) for number in range(len(steps))], pitch - 0.35
        for x, (title, note) in zip(centres, steps, strict=True):
            self.box(x, y, title, GREY if x in (centres[0], centres[-1]) else BLUE, (width, 0.9))
            self.text(x, y + 0.6, note, size=9, va="top")
            if x != centres[-1]:
                self.arrow((x + width / 2, y), (x + pitch - width / 2, y))
        return centres

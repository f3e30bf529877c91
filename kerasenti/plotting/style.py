"""The look of every figure: colour-blind safe, with Chinese glyphs, and with text kept literal."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from kerasenti.plotting.labels import shortened, wrapped
from kerasenti.support.files import explaining, replacing

# Okabe and Ito's palette without its yellow, then two of Paul Tol's colours.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#999933"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "<", ">"]
GREY = "#555555"

# The marker of a published figure.
PUBLISHED: dict[str, Any] = {"color": COLOURS[1], "marker": "D", "markersize": 5, "markerfacecolor": "white"}
DPI = 300

_FONTS = ["DejaVu Sans", "Noto Sans CJK SC"]
_CHARACTERS_PER_INCH = 18


@cache
def chinese_font() -> Path:
    """Noto Sans CJK SC, which pip installs with mplfonts."""
    spec = find_spec("mplfonts")
    assert spec and spec.origin, "mplfonts is a dependency"
    path = Path(spec.origin).parent / "fonts" / "NotoSansCJKsc-Regular.otf"
    font_manager.fontManager.addfont(path)
    return path


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save inside this block. The user's own matplotlib settings are left as they were."""
    chinese_font()
    with matplotlib.rc_context(
        {
            "font.family": _FONTS,
            "font.size": 9,
            "text.parse_math": False,
            "text.usetex": False,
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.titlesize": 10,
            "axes.formatter.useoffset": False,
            "grid.color": "#e4e4e4",
            "legend.frameon": False,
            "legend.fontsize": 8,
            "legend.title_fontsize": 8,
            "figure.constrained_layout.use": True,
        }
    ):
        yield


def restyle_text(axes: Axes) -> None:
    """Give Chinese glyphs and literal text to axes that were made outside `styled`."""
    for text in axes.findobj(Text):
        text.set(fontfamily=_FONTS, parse_math=False, usetex=False)


def looks() -> Iterator[dict[str, Any]]:
    """A colour and a marker for each series, without end."""
    return (
        {"color": colour, "marker": marker} for colour, marker in cycle(zip(COLOURS, MARKERS, strict=True))
    )


def legend_label(text: str, width: int = 40) -> str:
    """Users' text as a legend's entry. Matplotlib would hide one that starts with an underscore."""
    return shortened(text, width).replace("_", " _", 1) if text.startswith("_") else shortened(text, width)


def legend_beside(axes: Axes, gap: float = 0) -> None:
    """Put the legend `gap` inches to the right of the axes."""
    shifted = axes.transAxes + ScaledTranslation(gap, 0, axes.figure.dpi_scale_trans)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), bbox_transform=shifted)


def beside_row(axes: Axes, row: float, text: str, colour: str) -> None:
    """Write `text` to the right of the axes, at the height `row`."""
    place: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    axes.annotate(text, (1, row), (8, 0), va="center", fontsize=8, color=colour, **place)


def add_source(figure: Figure, line: str) -> None:
    """Add a caption that says what the figure was measured on."""
    figure.supxlabel(
        wrapped(line, int(figure.get_figwidth() * _CHARACTERS_PER_INCH)),
        fontsize=7,
        color=GREY,
        x=0.01,
        ha="left",
    )


def save(figure: Figure, stem: Path) -> list[Path]:
    """Write `stem`.png and `stem`.pdf, and return their paths."""
    _fix_layout(figure)
    paths = [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "pdf")]
    marks = ({"Software": "kerasenti"}, {"Creator": "kerasenti", "CreationDate": None})
    for path, metadata in zip(paths, marks, strict=True):
        with explaining("write", path), replacing(path) as scratch:
            figure.savefig(scratch, dpi=DPI, metadata=metadata)
    return paths


def _fix_layout(figure: Figure) -> None:
    """Lay the figure out once. While it has a layout engine, each `savefig` draws it twice."""
    if engine := figure.get_layout_engine():
        on_screen = figure.get_dpi()
        figure.set_dpi(DPI)
        engine.execute(figure)
        figure.set_dpi(on_screen)
        with matplotlib.rc_context({"figure.constrained_layout.use": False, "figure.autolayout": False}):
            figure.set_layout_engine(None)

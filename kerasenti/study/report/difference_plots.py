"""Differences as intervals against zero: a paper's claims, and an ablation's variants."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kerasenti.plotting import style
from kerasenti.plotting.labels import shortened, wrapped
from kerasenti.plotting.messages import _, stored
from kerasenti.study.report.titles import score_title
from kerasenti.study.report.verdict_tables import comparison_text, variant_differences
from kerasenti.study.spec.claims import Published
from kerasenti.study.stats import verdicts
from kerasenti.study.stats.scores import StudyScores
from kerasenti.study.stats.significance import Difference

_MARGIN = 100 * verdicts.EQUIVALENCE_MARGIN
_COLOURS = {
    verdicts.HOLDS: style.COLOURS[2],
    verdicts.REVERSED: style.COLOURS[1],
    verdicts.OVERSTATED: style.COLOURS[7],
    verdicts.NO_DIFFERENCE: style.COLOURS[0],
}


def _interval(axes: Axes, row: int, difference: Difference, colour: str) -> None:
    axes.plot([100 * difference.low, 100 * difference.high], [row, row], color=colour, linewidth=1.6)
    axes.plot(100 * difference.mean, row, "o", color=colour, markersize=5)


def _frame(axes: Axes, labels: Sequence[str]) -> None:
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def plot_variants(axes: Axes, scores: StudyScores) -> Axes:
    """Each variant's difference from the full model."""
    rows = [(label, difference) for label, _number, difference in variant_differences(scores) if difference]
    for row, (_label, difference) in enumerate(rows):
        _interval(axes, row, difference, style.COLOURS[0])
        style.beside_row(axes, row, f"{100 * difference.mean:+z.2f}", style.COLOURS[0])
    _frame(axes, [shortened(label) for label, _difference in rows])
    axes.set_xlabel(_("{score}: variant − full model (points)", score=score_title(scores)))
    axes.grid(axis="x")
    return axes


def claims_figure(judged: Sequence[verdicts.Verdict], published: Sequence[float | None]) -> Figure:
    """Each claim's decisive interval, against zero and the margin.

    Args:
        published: For each claim, the published difference of the same comparison in points, if known.
    """
    labels = [wrapped(shortened(stored(verdict.claim), 130), 46) for verdict in judged]
    lines = max(2, *(label.count("\n") + 1 for label in labels))
    figure = Figure((9, 1.4 + (0.12 + 0.16 * lines) * len(judged)))
    axes = figure.add_subplot()
    axes.axvspan(-_MARGIN, _MARGIN, color="#e8e8e8", label=_("Within one point of zero"), zorder=0)
    for row, verdict in enumerate(judged):
        colour, outcome = _COLOURS.get(verdict.outcome, style.GREY), _(verdict.outcome).capitalize()
        if verdict.decisive:
            _interval(axes, row, verdict.decisive.difference, colour)
            outcome += "\n" + shortened(comparison_text(verdict), 44)
        if verdict.stated.margin:
            axes.plot(verdict.stated.margin, row, "k|", markersize=12, mew=1.6, label=_("Claimed lead"))
        style.beside_row(axes, row, outcome, colour)
    _frame(axes, labels)
    _published_marks(axes, published)
    axes.set_xlabel(_("Difference in points (above zero supports the claim)"))
    handles, names = axes.get_legend_handles_labels()
    distinct = dict(zip(names, handles, strict=True))
    figure.legend(distinct.values(), distinct, loc="outside upper center", ncols=3)
    return figure


def _published_marks(axes: Axes, published: Sequence[float | None]) -> None:
    """One that is far beyond the intervals is written at the edge, so that they are not squeezed."""
    low, high = axes.get_xlim()
    reach = high - low
    near = [value for value in published if value is not None and low - reach <= value <= high + reach]
    low, high = min([low, *near]) - 0.05 * reach, max([high, *near]) + 0.05 * reach
    axes.set_xlim(low, high)
    look: dict[str, Any] = style.PUBLISHED | {"color": "black", "ls": "", "label": _("Published difference")}
    for row, value in enumerate(published):
        if value is None:
            continue
        edge = min(max(value, low), high)
        axes.plot(edge, row, clip_on=False, **look)
        if value != edge:
            text, offset, side = (
                (f"{value:+.1f} →", -6, "right") if value > edge else (f"← {value:+.1f}", 6, "left")
            )
            axes.annotate(text, (edge, row), (offset, 6), textcoords="offset points", ha=side, fontsize=8)


def published_difference(verdict: verdicts.Verdict, tables: Sequence[Published], metric: str) -> float | None:
    """The decisive comparison's difference in points, in the first of `tables` that has both its sides."""
    if not verdict.decisive:
        return None
    first, second = verdict.decisive.first, verdict.decisive.second
    for table in (table for table in tables if table.factor == verdict.stated.factor):
        better = table.figure(first, metric)
        worse = verdict.stated.quoted if second is None else table.figure(second, metric)
        if better is not None and worse is not None:
            return better - worse
    return None

"""The points of a study's curves, at the sizes really used, and the configurations that stand for them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from kerasenti.plotting.labels import model_title
from kerasenti.plotting.messages import _
from kerasenti.study.report.titles import value_title
from kerasenti.study.stats.scores import VARIANT, StudyScores

# Labels, each with its configuration's number.
Labelled = list[tuple[str, int]]


@dataclass(frozen=True)
class Point:
    """One value of a factor.

    Attributes:
        number: Its configuration.
        label, tick: Its name in a table, and on an axis.
        place: Its position on a numeric axis, or None if the value is not a number.
    """

    number: int
    value: Any
    label: str
    tick: str
    place: float | None


def points(scores: StudyScores, factor: str) -> dict[str, list[Point]]:
    """Each series of a factor, without the points that have no result."""
    lines: dict[str, list[Point]] = {}
    for name, series in scores.study["curves"][factor].items():
        for value, number in series:
            if not scores.runs[number]:
                continue
            place = value if type(value) in (int, float) else None
            label = tick = value_title(factor, value)
            used = scores.used(number, factor) if factor in ("vocab_size", "max_length") else None
            if used is not None and used != place:
                tick = f"{used:,.0f}" if place else f"{used:,.0f}\n({label})"
                place, label = used, _("{value} ({used:,.0f} used)", value=label, used=used)
            lines.setdefault(name, []).append(Point(number, value, label, tick, place))
    return lines


def representatives(scores: StudyScores) -> Labelled:
    """The configurations that are shown in detail. Scores play no part in the choice.

    In a plain ablation they are the variants. Otherwise each model is represented by its configuration
    that most curves pass through.
    """
    curves = scores.study["curves"]
    if list(curves) == [VARIANT]:
        return [
            (point.label, point.number) for series in points(scores, VARIANT).values() for point in series
        ]
    crossings = Counter(
        point[1] for curve in curves.values() for series in curve.values() for point in series
    )
    finished = [number for number, runs in enumerate(scores.runs) if runs]
    chosen: dict[str, int] = {}
    for number in sorted(finished, key=lambda number: -crossings[number]):
        chosen.setdefault(model_title(scores.configurations[number]["model"]), number)
    return sorted(chosen.items(), key=lambda each: each[1])


def with_epochs(scores: StudyScores, chosen: Labelled) -> Labelled:
    return [(label, n) for label, n in chosen if all(run.history for run in scores.runs[n].values())]

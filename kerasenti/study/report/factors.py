"""A study's factors as a reader meets them: titles, and points at the sizes really used."""

from dataclasses import dataclass
from typing import Any

from kerasenti.settings import shown
from kerasenti.study.results import Results

_TITLES = {
    "vocab_size": "Thesaurus size (words)",
    "max_length": "Sequence length (tokens)",
    "k": "k",
    "C": "C",
}


@dataclass(frozen=True)
class Point:
    """`place` is where a number stands on its axis, and None for a value that is not a number."""

    number: int
    value: Any
    label: str
    tick: str
    place: float | None


def title(factor: str) -> str:
    return _TITLES.get(factor, factor.replace("_", " ").capitalize())


def points(results: Results, factor: str) -> dict[str, list[Point]]:
    """Each series of a factor, less the points that have no result."""
    lines: dict[str, list[Point]] = {}
    for name, series in results.study["curves"][factor].items():
        for value, number in series:
            if not results.runs[number]:
                continue
            place = value if type(value) in (int, float) else None
            label = tick = f"{value:,}" if isinstance(place, int) else shown(value)
            used = results.used(number, factor) if factor in ("vocab_size", "max_length") else None
            if used is not None and used != place:
                tick = f"{used:,.0f}" if place else f"{used:,.0f}\n({value})"
                place, label = used, f"{label} ({used:,.0f} used)"
            lines.setdefault(name, []).append(Point(number, value, label, tick, place))
    return lines

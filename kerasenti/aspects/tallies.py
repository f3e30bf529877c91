"""Counts of negative, neutral and positive reviews, and of complaints, in a group or a period."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kerasenti.aspects.mentions import POLARITIES, Mention


@dataclass
class Tally:
    """The reviews of a corpus, a group or a period, counted by their polarity as a whole.

    Attributes:
        name: The group, or the period's first day, as in 2024-03-01.
        complaints: For each dimension, the number of reviews that complain about it.
    """

    name: str
    negative: int = 0
    neutral: int = 0
    positive: int = 0
    complaints: dict[str, int] = field(default_factory=dict)

    @property
    def reviews(self) -> int:
        return self.negative + self.neutral + self.positive

    def share(self, polarity: str) -> float:
        return getattr(self, polarity) / max(self.reviews, 1)


def tally(names: Sequence[str | None], polarities: Sequence[str], mentions: Sequence[Mention]) -> list[Tally]:
    """A tally for each name, in sorted order. `names` has one for each review, or None to leave it out."""
    counts = {name: dict.fromkeys(POLARITIES, 0) for name in sorted(set(filter(None, names)))}
    complaints: dict[str, dict[str, int]] = {name: {} for name in counts}
    for name, polarity in zip(names, polarities, strict=True):
        if name:
            counts[name][polarity] += 1
    for review, key in dict.fromkeys((m.review, m.dimension) for m in mentions if m.polarity == "negative"):
        if name := names[review]:
            complaints[name][key] = complaints[name].get(key, 0) + 1
    return [Tally(name, **counts[name], complaints=complaints[name]) for name in counts]

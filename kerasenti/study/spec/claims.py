"""What a study sets out to test, and the published figures that it is set beside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise, product
from typing import Any, TypeVar

from kerasenti.settings import RULES, Rule, model_name, shown
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.metrics import SCORES

EPOCH = "epoch"

_Table = TypeVar("_Table")


@dataclass(frozen=True)
class Claim:
    """That each of the values `better` of a factor has a higher accuracy than each of `worse`.

    Attributes:
        factor: A swept setting, or "epoch" for the curve of the study's first configuration.
        better, worse: A value or a list. The one that is left out is every other value.
        ranking: In their place, values from worst to best.
        quoted: In place of `worse`, a published accuracy in percent.
        margin: The least lead, in points.
        untestable: Why the data cannot test the claim, if so.
    """

    text: str = ""
    factor: str = "model"
    better: Any = ()
    worse: Any = ()
    ranking: Sequence[Any] = ()
    quoted: float | None = None
    margin: float = 0
    untestable: str = ""

    def __post_init__(self) -> None:
        sides = self._names(self.better), self._names(self.worse)
        if not self.text or not (self.untestable or any(sides) or len(self._names(self.ranking)) > 1):
            raise KerasentiError("A claim needs a text, and better, worse or a ranking.")
        if self.quoted is not None and (sides[1] or not sides[0]):
            raise KerasentiError("A claim with a quoted figure takes better, and not worse.")
        for name in ("margin", "quoted"):
            Rule("", float, 0, 100).check(name, getattr(self, name) or 0)

    @property
    def named(self) -> list[str]:
        return [name for values in (self.better, self.worse, self.ranking) for name in self._names(values)]

    def by_name(self) -> "Claim":
        """The claim with its values as text, for storing."""
        sides = {side: self._names(getattr(self, side)) for side in ("better", "worse", "ranking")}
        return replace(self, **sides)  # type: ignore[arg-type]

    def pairs(self, values: Sequence[str]) -> list[tuple[str, str | None]]:
        """Each `(better, worse)` that must hold, given the factor's values. None is the quoted figure."""
        if self.ranking:
            return [(better, worse) for worse, better in pairwise(self._names(self.ranking))]
        others = [value for value in values if value not in self.named]
        worse = [None] if self.quoted is not None else self._names(self.worse) or others
        return list(product(self._names(self.better) or others, worse))

    def _names(self, values: Any) -> list[str]:
        listed = values if isinstance(values, list | tuple) else [values]
        return [value_name(self.factor, value) for value in listed]


@dataclass(frozen=True)
class Published:
    """Figures from elsewhere. `values[value of factor]` has scores in percent, and may have an `epoch`."""

    label: str = "Published"
    factor: str = "model"
    values: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    note: str = ""

    def __post_init__(self) -> None:
        for name, scores in self.values.items():
            if not isinstance(scores, Mapping) or "accuracy" not in scores:
                raise KerasentiError(f"The published {name} must be a table such as {{ accuracy = 92.5 }}.")
            for score, figure in scores.items():
                if score not in (*SCORES, EPOCH):
                    raise unknown("published score", score, (*SCORES, EPOCH))
                Rule("", float, 0, 100).check(score, figure)


def value_name(factor: str, value: Any) -> str:
    """A factor's value as a study's curves show it."""
    if factor == "model":
        return model_name(value) if callable(value) else str(value)
    checked = factor in RULES and RULES[factor].kind in (int, float, bool) and not isinstance(value, str)
    return shown(RULES[factor].check(factor, value) if checked else value)


def from_table(kind: type[_Table], table: Any) -> _Table:
    """A dataclass, such as `Claim`, from its TOML table."""
    what, keys = kind.__name__.lower(), [key.name for key in fields(kind)]  # type: ignore[arg-type]
    if not isinstance(table, Mapping):
        raise KerasentiError(f"Each {what} must be a table with keys from: {', '.join(keys)}.")
    for key in table.keys() - set(keys):
        raise unknown(f"{what} key", key, keys)
    return kind(**table)

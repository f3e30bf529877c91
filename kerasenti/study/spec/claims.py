"""What a study sets out to test, and the published figures that it is set beside."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cache
from itertools import pairwise, product
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from kerasenti.settings.showing import shown
from kerasenti.support.errors import KerasentiError, unknown

EPOCH = "epoch"

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_Percent = Annotated[float, Field(ge=0, le=100, strict=True)]
_Name = Annotated[str, BeforeValidator(shown)]
_Score = Literal["accuracy", "precision", "recall", "f1", "macro_f1", "auc", "epoch"]


@dataclass(frozen=True)
class Claim:
    """That each of the values `better` of a factor scores higher than each of `worse`.

    Attributes:
        factor: A swept setting, "variant", or "epoch" for the curve of the study's first configuration.
        better, worse: A value or a list. The one that is left out is every other value.
        ranking: Instead of those two, values from worst to best.
        quoted: Instead of `worse`, a published score in percent.
        margin: The smallest lead that is claimed, in points.
        untestable: Why the data cannot test the claim, if it cannot.
    """

    text: str = ""
    factor: str = "model"
    better: Any = ()
    worse: Any = ()
    ranking: Any = ()
    quoted: _Percent | None = None
    margin: _Percent = 0
    untestable: str = ""

    def __post_init__(self) -> None:
        better, worse = _names(self.better), _names(self.worse)
        if not self.text or not (self.untestable or better or worse or len(_names(self.ranking)) > 1):
            raise KerasentiError("A claim needs a text, and better, worse or a ranking.")
        if self.quoted is not None and (worse or not better):
            raise KerasentiError("A claim with a quoted figure takes better, and not worse.")
        if len(set(self.named)) < len(self.named):
            raise KerasentiError(f"The claim {self.text!r} names a value twice. Name each once.")

    @property
    def named(self) -> list[str]:
        return [*_names(self.better), *_names(self.worse), *_names(self.ranking)]

    def by_name(self, values: Sequence[str] = ()) -> Claim:
        """The claim with its values as text, for storing.

        Args:
            values: The points on the factor's curve, as text. The claim's values must be among them, and
                are spelt as they are: 0 becomes "0.0", and "SVM" becomes "svm".
        """

        def spelt(side: Any) -> list[str]:
            return [_matching(name, values, self.factor) if values else name for name in _names(side)]

        return replace(self, better=spelt(self.better), worse=spelt(self.worse), ranking=spelt(self.ranking))

    def pairs(self, values: Sequence[str]) -> list[tuple[str, str | None]]:
        """Each `(better, worse)` that must hold, given the factor's values. None is the quoted score."""
        if self.ranking:
            return [(better, worse) for worse, better in pairwise(_names(self.ranking))]
        others = [value for value in values if value not in self.named]
        worse = [None] if self.quoted is not None else _names(self.worse) or others
        return list(product(_names(self.better) or others, worse))


def _names(values: Any) -> list[str]:
    """One value or a list of them, as text. A builder goes by its name."""
    listed = values if isinstance(values, list | tuple) else [values]
    return [getattr(value, "__name__", None) or shown(value) for value in listed]


def _matching(name: str, values: Sequence[str], factor: str) -> str:
    if name in values:
        return name
    for value in values:
        if value.lower() == name.lower() or (factor == "model" and name.endswith(f".py:{value}")):
            return value
        with suppress(ValueError):
            if float(value) == float(name):
                return value
    raise unknown(f"{factor} in a claim", name, values)


@dataclass(frozen=True)
class Published:
    """Figures from elsewhere. `values[value of factor]` has scores in percent, and may have an `epoch`."""

    label: str = "Published"
    factor: str = "model"
    values: dict[_Name, dict[_Score, _Percent]] = field(default_factory=dict)
    note: str = ""

    def figure(self, value: str, score: str) -> float | None:
        """One published score, or None if there is none."""
        return {str(name): figure for name, figure in self.values.get(value, {}).items()}.get(score)


def from_table[Table](kind: type[Table], table: Any) -> Table:
    """A dataclass, such as `Claim`, from its TOML table. Any wrong key or type is a `KerasentiError`."""
    what, keys = kind.__name__.lower(), [key.name for key in fields(kind)]  # type: ignore[arg-type]
    if not isinstance(table, Mapping):
        raise KerasentiError(f"Each {what} must be a table with keys from: {', '.join(keys)}.")
    for key in table.keys() - set(keys):
        raise unknown(f"{what} key", key, keys)
    try:
        return _adapter(kind).validate_python(dict(table))
    except ValidationError as error:
        fault = error.errors()[0]
        if isinstance(cause := fault.get("ctx", {}).get("error"), KerasentiError):
            raise cause from None
        place = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        advice = " Each value is a table such as { accuracy = 92.5 }." if place.startswith("values") else ""
        raise KerasentiError(f"The {what} key {place} is wrong. {fault['msg']}.{advice}") from None

"""From `[settings]`, `[sweep]` and `[grid]` to the distinct configurations and the curves through them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import cloudpickle

from kerasenti.settings import Builder, Settings, defaults, model_name, resolve, shown
from kerasenti.support.errors import KerasentiError

MAX_CONFIGURATIONS = 1000

# Not that of `train`, which has nothing to sweep.
_DEFAULT_MODEL = "slcabg"


@dataclass(frozen=True)
class Configuration:
    """A model with every setting resolved."""

    model: str | Builder
    settings: Settings

    def __reduce__(self) -> tuple[Any, ...]:
        if callable(self.model):
            return _with_own_builder, (cloudpickle.dumps((self.model, self.settings)),)
        return Configuration, (self.model, self.settings)


def _with_own_builder(pickled: bytes) -> Configuration:
    """A user's builder imports Keras as it reaches a worker, so the backend must be set up first."""
    import_module("kerasenti.backend")
    return Configuration(*cloudpickle.loads(pickled))


class Design:
    """`curves[factor][series]` lists `(value, configuration number)`.

    A series is a point of the rest of the grid.
    """

    def __init__(
        self, settings: Mapping[str, Any], sweep: Mapping[str, Any], grid: Mapping[str, Any]
    ) -> None:
        sweep, grid = _levels(sweep, "sweep"), _levels(grid, "grid")
        if both := sorted(sweep.keys() & grid.keys()):
            raise KerasentiError(f"{both[0]} is in both [sweep] and [grid]. Keep it in one.")
        count = math.prod(map(len, grid.values())) * max(1, sum(map(len, sweep.values())))
        if count > MAX_CONFIGURATIONS:
            raise KerasentiError(
                f"The study has {count:,} configurations, and the limit is {MAX_CONFIGURATIONS:,}. "
                "List fewer values, or move factors from [grid] to [sweep]."
            )
        self.configurations: list[Configuration] = []
        self.labels: list[str] = []
        self.curves: dict[str, dict[str, list[tuple[Any, int]]]] = {}
        self._base = {"model": _DEFAULT_MODEL, **settings}

        for values in itertools.product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            for factor, levels in sweep.items():
                for level in levels:
                    self._add({**point, factor: level}, [factor])
            if not sweep:
                self._add(point, list(point))
        # A setting that only some of the models take is for those models. One that none takes is a mistake.
        for name in {**settings, **sweep, **grid}.keys() - {"model"}:
            on_curve = [number for series in self.curves.get(name, {}).values() for _, number in series]
            reached = [self.configurations[number] for number in on_curve] or self.configurations
            if not any(name in each.settings for each in reached):
                resolve(reached[0].model, {name: None})  # Raises the error that fits the name.

    def _add(self, changes: Mapping[str, Any], factors: Sequence[str]) -> None:
        given = {**self._base, **changes}
        model = given.pop("model")
        model = model if callable(model) else model_name(model)
        taken = {name: value for name, value in given.items() if name in defaults(model)}
        configuration = Configuration(model, resolve(model, taken))
        values = {**changes, **configuration.settings, "model": model_name(model)}
        if configuration not in self.configurations:
            self.configurations.append(configuration)
            self.labels.append(_label(values, [name for name in changes if name == "model" or name in taken]))
        for factor in factors:
            others = [name for name in changes if name != factor]
            series = self.curves.setdefault(factor, {}).setdefault(
                _label(values, others) if others else "", []
            )
            if (point := (values[factor], self.configurations.index(configuration))) not in series:
                series.append(point)


def _label(values: Mapping[str, Any], names: Sequence[str]) -> str:
    parts = [values[name] if name == "model" else f"{name}={shown(values[name])}" for name in names]
    return ", ".join(parts) or values["model"]


def _levels(factors: Mapping[str, Any], table: str) -> dict[str, list[Any]]:
    for name, values in factors.items():
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or not len(values):
            raise KerasentiError(f"In [{table}], {name} must be a list of values; received {values!r}.")
        if len(values) > MAX_CONFIGURATIONS:
            raise KerasentiError(
                f"{name} has {len(values):,} values, and the limit is {MAX_CONFIGURATIONS:,}."
            )
    return {name: list(values) for name, values in factors.items()}

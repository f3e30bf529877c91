"""From `[settings]`, `[sweep]`, `[grid]` and `[variants]` to the configurations and their curves."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from kerasenti.settings.showing import shown
from kerasenti.study.spec.configuration import DEFAULT_MODEL, Configuration
from kerasenti.study.spec.values import distinct_label, plain
from kerasenti.support.errors import KerasentiError
from kerasenti.training import models

MAX_CONFIGURATIONS = 1000
VARIANT = "variant"
FULL = "full"

Settings = Mapping[str, Any]


class Design:
    """A study's distinct configurations. A setting goes only to those on which it has an effect.

    Attributes:
        labels: A name for each configuration.
        variants: The names of the configurations that are variants, by their numbers.
        curves: `curves[factor][series]` lists `(value, configuration number)`. A series is a point of the
            rest of the grid. The variants are the values of one more factor, "variant".
    """

    def __init__(
        self, settings: Settings, sweep: Settings, grid: Settings, variants: Settings | None = None
    ) -> None:
        sweep, grid, variants = levels(sweep, "sweep"), levels(grid, "grid"), variants or {}
        _check_tables(sweep, grid, variants)
        self.configurations: list[Configuration] = []
        self.labels: list[str] = []
        self.variants: dict[int, str] = {}
        self.curves: dict[str, dict[str, list[tuple[Any, int]]]] = {}
        self._settings = settings
        self._objects: dict[str, list[Any]] = {}

        combinations = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
        if variants:
            self._add_variants(combinations, variants)
        for point in combinations:
            for factor, values in sweep.items():
                for value in values:
                    self._add({**point, factor: value}, [factor])
            if not sweep and not variants:
                self._add(point, list(point))
        for factor in sweep:
            if factor not in self.curves:
                refuse_without_effect(factor, {**settings, **combinations[0], factor: sweep[factor][0]})
        for name, value in {**settings, **combinations[0]}.items():
            if not any(name in each.values for each in self.configurations):
                having = (each for each in self.configurations if name in each.kind.settings)
                refuse_without_effect(name, {**next(having, self.configurations[0]).values, name: value})

    def _add(self, changes: Settings, factors: Sequence[str]) -> None:
        """Add the configuration with these changes, as a point on the curves of `factors`."""
        configuration = Configuration.of({**self._settings, **changes})
        values = self._shown_values(changes, configuration)
        effective = {name: value for name, value in values.items() if name in configuration.values}
        number = self._number(configuration, _label(effective) or configuration.kind.name)
        for factor in factors:
            if factor in effective:
                series = _label({name: value for name, value in values.items() if name != factor})
                self._add_point(factor, series, values[factor], number)

    def _add_variants(self, combinations: Sequence[Settings], variants: Settings) -> None:
        reached: dict[str, list[Configuration]] = {name: [] for name in variants}
        for point in combinations:
            full = Configuration.of({**self._settings, **point})
            series = _label(self._shown_values(point, full))
            for name, changes in {FULL: {}, **variants}.items():
                configuration = Configuration.of({**self._settings, **point, **changes})
                if name != FULL:
                    reached[name].append(configuration)
                    if configuration == full:
                        continue
                number = self._number(configuration, f"{series}, {name}" if series else name)
                if (other := self.variants.setdefault(number, name)) != name:
                    raise KerasentiError(f"The variants {other!r} and {name!r} are the same. Keep one.")
                self._add_point(VARIANT, series, name, number)
        for name, changes in variants.items():
            for setting in changes:
                if not any(setting in each.values for each in reached[name]):
                    refuse_without_effect(setting, {**self._settings, **combinations[0], **changes})
            if name not in self.variants.values():
                raise KerasentiError(
                    f"The variant {name!r} is the same as [settings]. Change it, or remove it."
                )

    def _number(self, configuration: Configuration, label: str) -> int:
        if configuration not in self.configurations:
            self.configurations.append(configuration)
            self.labels.append(label)
        return self.configurations.index(configuration)

    def _add_point(self, factor: str, series: str, value: Any, number: int) -> None:
        points = self.curves.setdefault(factor, {}).setdefault(series, [])
        if (value, number) not in points:
            points.append((value, number))

    def _shown_values(self, changes: Settings, configuration: Configuration) -> dict[str, Any]:
        """The changed settings' checked values, as plain data that tells different objects apart."""
        values = {**changes, **configuration.values}
        return {name: distinct_label(values[name], self._objects.setdefault(name, [])) for name in changes}


def refuse_without_effect(name: str, given: Settings) -> None:
    """Raise the error that says why the setting `name` has no effect among the `given` ones."""
    settings = dict(given)
    model = models.find(settings.pop("model", DEFAULT_MODEL))
    model.resolve(model.applicable(settings) | {name: settings[name]})
    raise KerasentiError(f"The setting {name} has no effect on any configuration of the study. Leave it out.")


def levels(factors: Settings, table: str) -> dict[str, list[Any]]:
    """Each factor's values as a list."""
    for name, values in factors.items():
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or not len(values):
            raise KerasentiError(
                f"In [{table}], {name} must be a list of values; received {plain(values)!r}."
            )
        if len(values) > MAX_CONFIGURATIONS:
            raise KerasentiError(
                f"{name} has {len(values):,} values, and the limit is {MAX_CONFIGURATIONS:,}."
            )
    return {name: list(values) for name, values in factors.items()}


def _check_tables(sweep: Settings, grid: Settings, variants: Settings) -> None:
    if both := sorted(sweep.keys() & grid.keys()):
        raise KerasentiError(f"{both[0]} is in both [sweep] and [grid]. Keep it in one.")
    for name, changes in variants.items():
        if not isinstance(changes, Mapping):
            raise KerasentiError(
                f'In [variants], {name!r} must be a table of settings, such as {{ lexicon = "none" }}.'
            )
        if name == FULL:
            raise KerasentiError(f"The variant {FULL!r} is [settings] itself. Give yours another name.")
        if both := sorted(changes.keys() & grid.keys()):
            raise KerasentiError(f"{both[0]} is in both the variant {name!r} and [grid]. Keep it in one.")
    if variants and VARIANT in (*sweep, *grid):
        raise KerasentiError(
            f"With [variants], no other factor can be called {VARIANT}. Rename that setting."
        )
    around_each = sum(map(len, sweep.values())) + (len(variants) + 1 if variants else 0)
    count = math.prod(map(len, grid.values())) * max(1, around_each)
    if count > MAX_CONFIGURATIONS:
        raise KerasentiError(
            f"The study has {count:,} configurations, and the limit is {MAX_CONFIGURATIONS:,}. "
            "List fewer values, or move factors from [grid] to [sweep]."
        )


def _label(values: Settings) -> str:
    return ", ".join(value if name == "model" else f"{name}={shown(value)}" for name, value in values.items())

"""`[search]`: the values that a search may try."""

import itertools
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from kerasenti.settings.showing import shown
from kerasenti.study.spec.configuration import Configuration, name_or_builder
from kerasenti.study.spec.design import MAX_CONFIGURATIONS, Settings, levels, refuse_without_effect
from kerasenti.study.spec.values import distinct_label, is_plain
from kerasenti.support.errors import KerasentiError


class Range(BaseModel):
    """Numbers from `low` to `high`. They are whole numbers if the setting takes only those."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    low: int | float
    high: int | float
    log: bool = False
    step: int | float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("log needs a low above 0, and no step")
        return self


class Space:
    """A search's base settings, and the values that it may try.

    Attributes:
        ranges: For each searched number, its range.
        choices: For each other searched setting, its values by their labels.
        corners: Configurations that between them have every choice, and both ends of every range.
            Whatever a trial may depend on, one of these depends on.
    """

    def __init__(self, settings: Settings, search: Settings) -> None:
        self._settings = settings
        self.ranges = {name: _range(name, each) for name, each in search.items() if isinstance(each, Mapping)}
        listed = levels({name: each for name, each in search.items() if name not in self.ranges}, "search")
        if "model" in listed:
            listed["model"] = [name_or_builder(model) for model in listed["model"]]
        self.choices: dict[str, dict[str, Any]] = {}
        for name, values in listed.items():
            earlier: list[Any] = []
            self.choices[name] = {shown(distinct_label(value, earlier)): value for value in values}

        ends = {name: [each.high, each.low] for name, each in self.ranges.items()} | listed
        first = {name: values[0] for name, values in ends.items()}
        points = [first | {name: value} for name, values in ends.items() for value in values]
        # Whether a setting has an effect can depend on several words together, as `bert` does.
        words = {name: values for name, values in listed.items() if not isinstance(values[0], int | float)}
        combinations = itertools.islice(itertools.product(*words.values()), MAX_CONFIGURATIONS)
        points += [first | dict(zip(words, values, strict=True)) for values in combinations]
        self.corners = [self.configuration(point) for point in points]

        for name in {**settings, **first}:
            reached = [each.values[name] for each in self.corners if name in each.values]
            if not reached:
                refuse_without_effect(name, {**settings, **first})
            if name in self.ranges:
                self.ranges[name] = _typed(name, self.ranges[name], reached[0])

    def configuration(self, values: Settings) -> Configuration:
        return Configuration.of({**self._settings, **values})

    def of_trial(self, parameters: Settings) -> Configuration:
        """The configuration for a trial's numbers and its choices' labels."""
        return self.configuration(
            {
                name: self.choices[name][shown(value)] if name in self.choices else value
                for name, value in parameters.items()
            }
        )

    def stored(self, name: str, suggested: Any) -> Any:
        """What a trial keeps of a number or a choice's label: the choice itself, if JSON can hold it."""
        choice = self.choices[name][suggested] if name in self.choices else suggested
        return choice if is_plain(choice) and shown(choice) == suggested else suggested

    def described(self) -> dict[str, Any]:
        ranges = {name: each.model_dump(exclude_defaults=True) for name, each in self.ranges.items()}
        return ranges | {name: list(labels) for name, labels in self.choices.items()}


def _range(name: str, table: Settings) -> Range:
    try:
        return Range.model_validate(dict(table))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")])
        raise KerasentiError(
            f"In [search], {name} must be a list, or a range such as {{ low = 0.1, high = 0.7 }} "
            f"with an optional log or step ({cause})."
        ) from error


def _typed(name: str, given: Range, checked_end: Any) -> Range:
    """The range with ends of the setting's own type, so that `C = { low = 1, high = 9 }` can try 2.5."""
    ends_are_whole = float(given.low).is_integer() and float(given.high).is_integer()
    kind = int if isinstance(checked_end, int) and ends_are_whole else float
    if kind is int and given.step and not float(given.step).is_integer():
        raise KerasentiError(f"In [search], {name} takes whole numbers, so its step must be one too.")
    step = kind(given.step) if given.step else None
    return Range(low=kind(given.low), high=kind(given.high), log=given.log, step=step)

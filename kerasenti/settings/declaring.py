"""A setting is declared once, as an annotated keyword of a dataclass or of a builder."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from kerasenti.settings.conditions import SOME, OnlyWhen
from kerasenti.settings.kinds import A_FILE_THAT_EXISTS, Source
from kerasenti.settings.showing import legal_values, shown
from kerasenti.support.errors import KerasentiError, unknown

_CONFIG = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
_WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


class _SchemaOfAnyType(GenerateJsonSchema):
    """Describes a class that JSON does not know, such as a Keras optimizer, by its name."""

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {"title": f"a {schema['cls'].__name__} object" if "cls" in schema else "an object"}


@dataclass(frozen=True)
class Setting:
    """One declared setting. Its annotation holds its type, its range, its meaning and its conditions."""

    name: str
    annotation: Any
    default: Any = None

    @property
    def meaning(self) -> str:
        return next((mark.description for mark in self._marks(FieldInfo) if mark.description), "")

    @property
    def conditions(self) -> list[OnlyWhen]:
        return self._marks(OnlyWhen)

    @property
    def names_a_source(self) -> bool:
        """Whether its value can be a file, a folder, a corpus or a pretrained model."""
        return bool(self._marks(Source))

    @property
    def legal(self) -> str:
        """The legal values in words, such as "a whole number from 1 to 64"."""
        return legal_values(self._schema)

    @property
    def words(self) -> list[str]:
        """The names that it takes, such as "mean" and "max"."""
        choices = (value for form in self._forms for value in form.get("enum", [form.get("const")]))
        return [choice for choice in choices if isinstance(choice, str)]

    def check(self, value: Any) -> Any:
        """The value in its plain form. Text is read as it would be typed after `--set NAME=`."""
        try:
            return self._adapter.validate_python(self._as_meant(value))
        except ValidationError, OverflowError:
            pass
        if isinstance(value, str) and self.words and not self._takes("integer", "number"):
            takes_files = any(form.get("title") == A_FILE_THAT_EXISTS for form in self._forms)
            advice = " Or give a file that exists." if takes_files else ""
            raise KerasentiError(f"{unknown(self.name, value, self.words)}{advice}")
        received = "a huge number" if isinstance(value, int) and abs(value) > 1e30 else repr(value)[:200]
        raise KerasentiError(f"{self.name} must be {self.legal}; received {received}.")

    def _as_meant(self, value: Any) -> Any:
        if self.annotation is Any:
            return value if isinstance(self.default, str) else _as_literal(value)
        if hasattr(value, "tolist"):  # A NumPy number or array.
            value = value.tolist()
        takes_only_lists = self._schema.get("type") == "array"
        if not takes_only_lists:
            return self._item_as_meant(value)
        if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none")):
            return []
        if isinstance(value, str):
            value = value.strip("[]()").split(",")
        items = value if isinstance(value, list | tuple) else [value]
        return [self._item_as_meant(item) for item in items]

    def _item_as_meant(self, value: Any) -> Any:
        if isinstance(value, bool) and self._takes("integer", "number") and not self._takes("boolean"):
            return str(value)  # pydantic would take True for 1.
        if value is None and "none" in self.words:
            return "none"
        if not isinstance(value, str):
            return value
        text = value.strip().strip("\"'")
        if text.lower() in self.words:
            return text.lower()
        if self._takes("null") and text.lower() == "none":
            return None
        if self._takes("integer", "number"):
            with suppress(ValueError):
                number = float(text.replace(",", "") if _WITH_THOUSANDS.fullmatch(text) else text)
                return int(number) if number.is_integer() else number
        return text

    def _takes(self, *json_types: str) -> bool:
        return any(form.get("type") in json_types for form in self._forms)

    def _marks[Class](self, kind: type[Class]) -> list[Class]:
        marks = get_args(self.annotation)[1:] if get_origin(self.annotation) is Annotated else ()
        return [mark for mark in marks if isinstance(mark, kind)]

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation, config=_CONFIG)

    @cached_property
    def _schema(self) -> dict[str, Any]:
        return self._adapter.json_schema(schema_generator=_SchemaOfAnyType)

    @cached_property
    def _forms(self) -> list[dict[str, Any]]:
        return list(_alternatives(self._schema))


def _as_literal(value: Any) -> Any:
    """For a builder's keyword with no annotation: "64" is a number, "false" a switch, and "3,4" a tuple."""
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(value.capitalize() if value.isalpha() else value)
    return value


def _alternatives(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each form that a value, or an item of a list, may take."""
    for inner in [*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]:
        yield from _alternatives(inner)
    yield schema


def declared(owner: Callable[..., Any], skip: int = 0) -> dict[str, Setting]:
    """The settings of a dataclass or function: its parameters with a default, after the first `skip`."""
    try:
        signature = inspect.signature(owner, eval_str=True)
    except NameError:  # A user's annotation names a type that is imported only for a type checker.
        signature = inspect.signature(owner)
    settings = {}
    for parameter in list(signature.parameters.values())[skip:]:
        if parameter.default is not parameter.empty:
            is_typed = parameter.annotation is not parameter.empty and not isinstance(
                parameter.annotation, str
            )
            annotation = parameter.annotation if is_typed else Any
            settings[parameter.name] = Setting(parameter.name, annotation, parameter.default)
    return settings


def with_defaults(settings: Mapping[str, Setting], defaults: Mapping[str, Any]) -> dict[str, Setting]:
    """The same settings, some of them with another default."""
    return {
        name: replace(setting, default=defaults[name]) if name in defaults else setting
        for name, setting in settings.items()
    }


def complete(settings: Mapping[str, Setting], given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for every setting: the one given, checked, or else the default."""
    for name in given:
        if name not in settings:
            raise unknown("setting", name, settings)
    return {
        name: setting.check(given[name]) if name in given else setting.default
        for name, setting in settings.items()
    }


def obstacle(settings: Mapping[str, Setting], name: str, values: Mapping[str, Any]) -> str:
    """What would have to hold for the setting to have an effect. It is empty if the setting has one."""
    for condition in settings[name].conditions:
        for other, allowed in condition.required.items():
            if other in settings and (earlier := obstacle(settings, other, values)):
                return earlier
            if other in condition.unmet(values):
                return f"{other} is {_either(allowed)}"
    return ""


def requirements(setting: Setting, settings: Mapping[str, Setting]) -> list[str]:
    """The setting's conditions in words, for a model that has these settings."""
    pairs = (pair for condition in setting.conditions for pair in condition.required.items())
    return [f"{other} is {_either(allowed)}" for other, allowed in pairs if other in settings]


def _either(values: Sequence[Any]) -> str:
    return " or ".join("set" if value == SOME else shown(value) for value in values)


def checked(settings: Mapping[str, Setting], given: Mapping[str, Any]) -> dict[str, Any]:
    """`complete`, but a setting that was given and can have no effect is refused."""
    values = complete(settings, given)
    for name in given:
        if needed := obstacle(settings, name, values):
            raise KerasentiError(f"The setting {name} has no effect unless {needed}. Leave it out.")
    return values


def parse[Class](kind: type[Class], given: Mapping[str, Any]) -> Class:
    """A dataclass of settings from values as a user gives them.

    Example:
        parse(TokenSettings, {"punctuation": "false"}).punctuation  # False
    """
    return kind(**checked(declared(kind), given))

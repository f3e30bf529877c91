"""Keras objects as settings: optimizers, losses, schedules and callbacks.

Keras is imported only if the user has already made such an object.
"""

import copy
import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from kerasenti.support.digests import digest

_PLAIN = (bool, int, float, str, type(None))
_DEEPEST = 4


@dataclass(frozen=True, repr=False)
class Blueprint:
    """What is needed to make a fresh copy of a Keras object, so that no fit changes the user's own.

    Unlike the object, it can be sent to another process even if its class is not registered with Keras.

    Attributes:
        label: The object in short, such as "SGD(learning_rate=0.1)".
        fingerprint: Differs whenever the object's arguments or its own code do. It is the same in every run.
    """

    label: str
    fingerprint: str
    kind: Any = field(compare=False)
    state: Any = field(compare=False)

    @classmethod
    def of(cls, original: Any) -> Blueprint:
        keras = sys.modules.get("keras")
        if keras and isinstance(original, keras.optimizers.Optimizer):
            kind, state = type(original), _optimizer_arguments(original)
        elif keras and isinstance(original, keras.losses.Loss):
            kind, state = type(original), dict(vars(original))
        else:
            kind, state = None, original
        arguments = _arguments(state if kind and not hasattr(original, "reduction") else original)
        name = getattr(original, "__name__", type(original).__name__)
        if not inspect.isroutine(original):
            name += f"({', '.join(_changed(type(original), arguments))})"
        return cls(name, digest(name, _code(original), arguments), kind, state)

    def make(self) -> Any:
        """A new object, which shares no state with any other."""
        if self.kind is None:
            # A callback that was used before still holds its model, which is not copied.
            used_on = getattr(self.state, "model", None)
            return copy.deepcopy(self.state, {id(used_on): None})
        if hasattr(self.kind, "apply_gradients"):
            arguments = copy.deepcopy(self.state)
            not_decayed = arguments.pop("not_decayed")
            optimizer = self.kind.from_config(arguments)
            optimizer.exclude_from_weight_decay(var_names=not_decayed)
            return optimizer
        loss = object.__new__(self.kind)
        vars(loss).update(self.state)
        return loss

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        return f"{self.label} #{self.fingerprint[:12]}"


def _optimizer_arguments(optimizer: Any) -> dict[str, Any]:
    schedules = [value for value in vars(optimizer).values() if is_a(value, "LearningRateSchedule")]
    try:
        arguments = optimizer.get_config()
    except NotImplementedError as error:
        raise ValueError("its schedule has no get_config") from error
    del arguments["name"]
    arguments["not_decayed"] = not_decayed(optimizer)
    if schedules:
        arguments["learning_rate"] = schedules[0]
    elif "learning_rate" in arguments:  # Keras holds the rate in float32, where 0.1 is 0.10000000149.
        arguments["learning_rate"] = float(f"{arguments['learning_rate']:.7g}")
    return arguments


def not_decayed(optimizer: Any) -> list[str]:
    """The `var_names` that `exclude_from_weight_decay` was given, which Keras leaves out of the config."""
    names = getattr(optimizer, "_exclude_from_weight_decay_pattern", None)
    return sorted(names.pattern.split("|")) if names else []


def is_a(value: Any, keras_class: str) -> bool:
    """`isinstance` for a class of Keras, by its name."""
    return any(
        parent.__name__ == keras_class and parent.__module__.startswith("keras.")
        for parent in type(value).__mro__
    )


def _arguments(value: Any, depth: int = 0) -> Any:
    """`value` as plain data, with no memory addresses or automatic names, which change from run to run."""
    if isinstance(value, _PLAIN):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__fspath__"):
        return str(value)
    if depth > _DEEPEST or is_a(value, "Layer") or inspect.isclass(value):
        return type(value).__name__
    if isinstance(value, list | tuple):
        return [_arguments(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _arguments(item, depth + 1) for name, item in value.items() if name != "name"}
    if inspect.isroutine(value):
        # Only constants count: a list that a callback appends to is not part of its identity.
        captured = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        constants = [item for item in captured if isinstance(item, (*_PLAIN, tuple))]
        return digest(_code(value), _arguments([constants, getattr(value, "__defaults__", None)], depth + 1))
    attributes = {**getattr(value, "__dict__", {})}
    if hasattr(value, "keywords"):  # functools.partial
        attributes |= {"function": value.func, "arguments": value.args, **value.keywords}
    described = _arguments(attributes, depth + 1)
    return described if depth == 0 else [type(value).__name__, _code(value), described]


def _code(value: Any) -> Any:
    """The bytecode of a user's function or class. Its source may be lost, as in a notebook."""
    if inspect.iscode(value):
        constants = [_code(item) if inspect.iscode(item) else repr(item) for item in value.co_consts]
        return [value.co_code.hex(), value.co_names, constants]
    owner = value if inspect.isroutine(value) else type(value)
    if (getattr(owner, "__module__", None) or "builtins").partition(".")[0] in ("keras", "builtins"):
        return owner.__name__
    functions = [value] if owner is value else list(vars(owner).values())
    return [_code(function.__code__) for function in functions if hasattr(function, "__code__")]


def _changed(kind: type, arguments: Mapping[str, Any]) -> list[str]:
    """The constructor's arguments that differ from its defaults, as "name=value"."""
    shown = []
    with suppress(ValueError):
        for name, parameter in inspect.signature(kind).parameters.items():
            value = arguments.get(name, parameter.default)
            if value != parameter.default and isinstance(value, (*_PLAIN, list)):
                shown.append(f"{name}={value[0] if _is_object(value) else repr(value)}")
    return shown


def _is_object(described: Any) -> TypeGuard[list[Any]]:
    return isinstance(described, list) and bool(described) and isinstance(described[-1], dict)

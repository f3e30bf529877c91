"""A setting's value as plain data, for labels and for the store."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from kerasenti.settings.keras_objects import Blueprint
from kerasenti.settings.showing import shown


def is_plain(value: Any) -> bool:
    """Whether JSON can hold the value. It cannot hold a function or a Keras object."""
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    if isinstance(value, Mapping):
        return all(isinstance(key, str) and is_plain(item) for key, item in value.items())
    return isinstance(value, str | int | float | None)


def plain(value: Any) -> Any:
    """The value for JSON. An object becomes a label, such as "SGD(momentum=0.9)"."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, str | os.PathLike):
        return str(value)
    if isinstance(value, int | float | None):
        return value
    if isinstance(value, partial):
        keywords = ", ".join(f"{name}={shown(plain(item))}" for name, item in value.keywords.items())
        return f"{plain(value.func)}({keywords})"
    if isinstance(value, type):
        return value.__name__
    if hasattr(value, "tolist"):  # A NumPy number or array.
        return value.tolist()
    return (value if isinstance(value, Blueprint) else Blueprint.of(value)).label


def distinct_label(value: Any, earlier: list[Any]) -> Any:
    """`plain(value)`, numbered if another object among a factor's `earlier` values has the same label.

    The value is added to `earlier`.
    """
    if value not in earlier:
        earlier.append(value)
    label = plain(value)
    namesakes = [other for other in earlier if plain(other) == label]
    place = namesakes.index(value)
    return f"{shown(label)} ({place + 1})" if place else label

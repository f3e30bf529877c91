"""A run's key: it changes whenever anything that decides the result does."""

import inspect
import os
import sys
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from kerasenti.datasets import catalogue
from kerasenti.settings import RULES, preset
from kerasenti.study.spec.design import Configuration
from kerasenti.support.digests import digest, file_digest

# Raise this when a change to kerasenti changes what a configuration computes.
METHOD = 1

_INSTALLED = ("kerasenti", "keras", "tensorflow", "jax", "numpy")


def sources(configuration: Configuration) -> list[tuple[str, str]]:
    """Each `(setting, value)` that names a catalogue entry, a file, a folder or a BERT model in use."""
    settings = configuration.settings
    uses_bert = settings.get("embedding", "bert") == "bert"
    found = []
    for name, value in settings.items():
        if name in RULES and RULES[name].kind in (Path, os.PathLike) and (name != "bert" or uses_bert):
            items = value if isinstance(value, list) else [value]
            found += [
                (name, item) for item in items if item in catalogue.entries() or item not in RULES[name].words
            ]
    return found


def local_files(source: str) -> list[Path]:
    """The files of a path, or none for a name."""
    path = Path(source)
    if source in catalogue.entries() or not path.exists():
        return []
    return [path] if path.is_file() else sorted(file for file in path.rglob("*") if file.is_file())


def configuration_key(configuration: Configuration) -> str:
    """Files count by their contents and not their names, so a study's folder can move."""
    contents = {
        value: list(map(file_digest, local_files(value))) or value for _, value in sources(configuration)
    }

    def by_content(value: Any) -> Any:
        if isinstance(value, list):
            return [by_content(item) for item in value]
        return contents.get(value, value) if isinstance(value, str) else _essence(value, set())

    settings = {name: by_content(value) for name, value in configuration.settings.items()}
    members = preset(configuration.model).get("members", [])
    return digest(METHOD, _essence(configuration.model, set()), settings, *members)


def _essence(value: Any, seen: set[int]) -> Any:
    """A user's builder as plain data: its code, and the functions, classes and values that it names."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [_essence(item, seen) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, dict):
        return {str(key): _essence(item, seen) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return digest(value.tolist())
    if isinstance(value, partial):
        return _essence([value.func, value.args, value.keywords], seen)
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _essence(value.co_consts, seen)]
    name = getattr(value, "__name__", type(value).__name__)
    package = (name if inspect.ismodule(value) else getattr(value, "__module__", None) or "").partition(".")[
        0
    ]
    if id(value) in seen or package in _INSTALLED or package in sys.stdlib_module_names:
        if (
            inspect.ismodule(value)
            or inspect.isroutine(value)
            or isinstance(value, type)
            or id(value) in seen
        ):
            return name
        # A library's object, such as an initializer or a path, counts by its value.
        described = value.get_config() if hasattr(value, "get_config") else repr(value).split(" at 0x")[0]
        return [name, _essence(described, seen)]
    seen.add(id(value))
    if isinstance(value, FunctionType):
        named = {key: value.__globals__[key] for key in _names(value.__code__) if key in value.__globals__}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return _essence([value.__code__, value.__defaults__, value.__kwdefaults__, named, enclosed], seen)
    if inspect.ismodule(value):
        return file_digest(Path(str(value.__file__))) if getattr(value, "__file__", None) else name
    members = {key: item for key, item in getattr(value, "__dict__", {}).items() if key != "__firstlineno__"}
    return _essence([members, value.__bases__ if isinstance(value, type) else type(value)], seen)


def _names(code: CodeType) -> list[str]:
    inner = [
        name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)
    ]
    return [*code.co_names, *inner]

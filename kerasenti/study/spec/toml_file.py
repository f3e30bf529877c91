"""A study's TOML file as the arguments of its plan."""

import os
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from kerasenti.datasets import catalogue
from kerasenti.settings.declaring import Setting
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import read_toml
from kerasenti.training import models

SCALES = ("quick", "standard", "full")
TABLES = ("settings", "sweep", "grid", "variants", "search")

_MAX_EXTENDS = 10


def read_study(path: Path, scale: str, keys: Collection[str]) -> dict[str, Any]:
    """The file laid over any that it `extends`, and then their `[scales.SCALE]` in the same order."""
    if scale not in SCALES:
        raise unknown("scale", scale, SCALES)
    layers: list[tuple[Path, dict[str, Any]]] = [(path, read_toml(path))]
    while base := layers[0][1].pop("extends", None):
        if len(layers) > _MAX_EXTENDS:
            raise KerasentiError(f"{path} extends itself, or more than {_MAX_EXTENDS} files.")
        file = layers[0][0].parent / str(base)
        layers.insert(0, (file, read_toml(file)))
    for file, given in list(layers):
        scales = given.pop("scales", {})
        if not isinstance(scales, dict) or not all(isinstance(each, dict) for each in scales.values()):
            raise KerasentiError(f"In {file}, scales must hold tables such as [scales.quick].")
        for name in scales.keys() - set(SCALES):
            raise unknown("scale", name, SCALES)
        layers.append((file, scales.get(scale, {})))
    merged: dict[str, Any] = {}
    for file, given in layers:
        for key, value in _checked(file, given, keys).items():
            both_tables = key in TABLES and isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merged[key] | value if both_tables else value
    return merged


@cache
def _known_settings() -> dict[str, Setting]:
    """The settings of all built-in models."""
    return {
        name: each for model in models.model_names() for name, each in models.find(model).settings.items()
    }


def _checked(path: Path, given: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    for key in given.keys() - set(keys):
        if key in _known_settings() or key == "model":
            raise KerasentiError(f"In {path}, move {key} under [settings].")
        raise unknown("study key", key, [*keys, "extends", "scales"])
    if "corpus" in given:
        given["corpus"] = _beside(path, "corpus", given["corpus"])
    for name in TABLES:
        if not isinstance(table := given.get(name), dict):
            continue
        for key, value in table.items():
            is_variant = name == "variants" and isinstance(value, dict)
            if is_variant:
                table[key] = {setting: _beside(path, setting, each) for setting, each in value.items()}
            elif key in keys and key not in _known_settings():
                raise KerasentiError(f"In {path}, move {key} to the top, above the first [table].")
            else:
                table[key] = _beside(path, key, value)
    return given


def _beside(study: Path, key: str, value: Any) -> Any:
    """`value`, with any path in it made relative to the study's file."""
    if isinstance(value, list):
        return [_beside(study, key, item) for item in value]
    if not isinstance(value, str):
        return value
    if key == "model" and (place := models.builder_place(value)):
        return f"{(study.parent / place[0]).absolute()}:{place[1]}"
    words = ["none"]
    if key != "corpus":
        setting = _known_settings().get(key)
        if setting is None or not setting.names_a_source:
            return value
        words += setting.words
    if value.lower() in words or value in catalogue.entries():
        return value
    path = study.parent / os.path.expanduser(value)  # noqa: PTH111 - Path.expanduser raises for ~nobody
    # A name that is not a file's stays as it was typed, so that an error can suggest the right one.
    is_name = not os.path.exists(path) and (key == "bert" or not path.suffix)  # noqa: PTH110
    return value if is_name else str(path.absolute())

"""A study's TOML file as the arguments of its plan."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kerasenti.datasets import catalogue
from kerasenti.settings import RULES, Rule
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import read_toml

SCALES = ("quick", "standard", "full")
TABLES = ("settings", "sweep", "grid")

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


def _checked(path: Path, given: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    for key in given.keys() - set(keys):
        if key in RULES or key == "model":
            raise KerasentiError(f"In {path}, move {key} under [settings].")
        raise unknown("study key", key, [*keys, "extends", "scales"])
    if "corpus" in given:
        given["corpus"] = _beside(path, "corpus", given["corpus"])
    for table in (given[name] for name in TABLES if isinstance(given.get(name), dict)):
        for key, value in table.items():
            if key in keys and key not in RULES:
                raise KerasentiError(f"In {path}, move {key} to the top, above the first [table].")
            table[key] = _beside(path, key, value)
    return given


def _beside(study: Path, key: str, value: Any) -> Any:
    """`value`, with any path in it made relative to the study's file."""
    if isinstance(value, list):
        return [_beside(study, key, item) for item in value]
    rule = RULES.get(key, Rule("", os.PathLike if key == "corpus" else str))
    if not isinstance(value, str) or rule.kind not in (Path, os.PathLike):
        return value
    if value.lower() in (*rule.words, "none") or value in catalogue.entries():
        return value
    path = study.parent / Path(value).expanduser()
    is_name = rule.kind is os.PathLike and not path.exists() and (key == "bert" or not path.suffix)
    return value if is_name else str(path.absolute())

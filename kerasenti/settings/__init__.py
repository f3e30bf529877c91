"""The settings' legal values, and each model's defaults."""

from kerasenti.settings.presets import (
    DEFAULT_MODEL,
    Builder,
    defaults,
    model_name,
    model_names,
    preset,
    resolve,
)
from kerasenti.settings.rules import RULES, Rule, Settings, overlay, parse_value, shown

__all__ = [
    "DEFAULT_MODEL",
    "RULES",
    "Builder",
    "Rule",
    "Settings",
    "defaults",
    "model_name",
    "model_names",
    "overlay",
    "parse_value",
    "preset",
    "resolve",
    "shown",
]

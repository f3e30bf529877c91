"""Each model's settings and their defaults, from `recipes/models.toml`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from kerasenti import recipes
from kerasenti.settings.rules import RULES, Settings, counted_epochs
from kerasenti.support.errors import KerasentiError, unknown

Builder = Callable[..., Any]

DEFAULT_MODEL = "fast"


def model_names() -> list[str]:
    return list(recipes.load("old_models")["models"])


def model_name(model: str | Builder) -> str:
    """A built-in model's own name, or the name of a user's builder function."""
    if callable(model):
        return getattr(model, "__name__", type(model).__name__)
    name = str(model).strip().lower()
    if name not in model_names():
        raise unknown("model", model, model_names())
    return name


def preset(model: str | Builder) -> dict[str, Any]:
    """The model's entry in `models.toml`. A user's builder has its keyword defaults as `network`."""
    models = recipes.load("old_models")
    if not callable(model):
        return models["models"][model_name(model)]
    parameters = list(inspect.signature(model).parameters.values())
    if len(parameters) < 2:
        raise KerasentiError(f"The builder {model_name(model)} must take (embedding, num_classes).")
    network = {p.name: p.default for p in parameters[2:] if p.default is not p.empty}
    return {**models["custom"], "network": network}


def defaults(model: str | Builder) -> Settings:
    """Every setting that the model takes, with its default."""
    entry, groups = preset(model), recipes.load("old_models")["groups"]
    shared = {name: value for group in entry["groups"] for name, value in groups[group].items()}
    return {**shared, **entry.get("settings", {}), **entry.get("network", {})}


def resolve(model: str | Builder, given: Mapping[str, Any]) -> Settings:
    """The model's defaults with `given` laid over them, every value checked."""
    values = defaults(model)
    for name in given:
        if name in RULES and name not in values:
            raise KerasentiError(
                f"The model {model_name(model)} has no setting {name!r}. Its settings: {', '.join(values)}."
            )
        if name not in values:
            raise unknown("setting", name, values)
    own = preset(model)["network"] if callable(model) else {}
    values = {
        name: value if name in own and name != "dropout" else RULES[name].check(name, value)
        for name, value in {**values, **given}.items()
    }
    if values.get("embedding") == "bert" and "train_embedding" in values and "train_embedding" not in given:
        values["train_embedding"] = False
    if values.get("own_text") is False and not values["unlabelled"]:
        raise KerasentiError("With own_text = false, the vectors need other text: set unlabelled.")
    if preset(model)["family"] == "rules" and values["lexicon"] == "none":
        raise KerasentiError("The lexicon model needs a lexicon: choose induced, dutir or a file.")
    return values if preset(model)["family"] == "blend" else counted_epochs(values)

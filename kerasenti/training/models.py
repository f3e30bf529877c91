"""What a model's name or builder stands for: its family and its settings. This does not import Keras."""

import inspect
import runpy
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from kerasenti import networks, recipes
from kerasenti.settings import families
from kerasenti.settings.declaring import Setting, checked, complete, declared, obstacle, with_defaults
from kerasenti.settings.preparing import WordSettings
from kerasenti.support.digests import file_digest
from kerasenti.support.errors import KerasentiError, unknown

Builder = Callable[..., Any]

_ADAMW_DECAY = 0.004  # Keras's default.

# The models that are not a network: each one's family, its class of settings, and what it is.
_BLENDS_AND_BASELINES: dict[str, tuple[str, type, str]] = {
    "fast": ("blend", families.BlendSettings, "Linear models and small networks, blended; needs no download"),
    "accurate": ("blend", families.BlendSettings, "Fine-tuned BERT and linear models; hours on a laptop"),
    "nb": ("classical", families.NaiveBayesSettings, "Multinomial naive Bayes"),
    "svm": ("classical", families.SvmSettings, "A linear support vector machine"),
    "knn": ("classical", families.NeighboursSettings, "Nearest neighbours by cosine similarity"),
    "rf": ("classical", families.ForestSettings, "A random forest"),
    "lexicon": ("rules", WordSettings, "The sum of lexicon weights, adjusted for negation and degree words"),
}


@dataclass(frozen=True)
class Member:
    """One network of a blend. `recipes/models.toml` explains the fields."""

    model: str
    weight: float
    min_rows: int = 0
    max_characters: float = float("inf")
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """A kind of model, before it is trained.

    Attributes:
        family: "words" or "bert" for a network, or else "classical", "rules" or "blend".
        settings_class: The dataclass that declares the family's settings.
        preset: The model's table in `recipes/models.toml`.
        builder: The function that builds a network. Its keywords are settings too.
    """

    name: str
    about: str
    family: str
    settings_class: type
    preset: Mapping[str, Any]
    builder: Builder | None = None

    @property
    def members(self) -> list[Member]:
        return [Member(**member) for member in self.preset.get("members", [])]

    @cached_property
    def builder_settings(self) -> dict[str, Setting]:
        """The builder's keywords. `length` is not one: the builder is given `max_length` there."""
        own = declared(self.builder, skip=2) if self.builder else {}
        return {name: setting for name, setting in own.items() if name != "length"}

    @cached_property
    def settings(self) -> dict[str, Setting]:
        """Every setting that the model has, by name."""
        settings = with_defaults(declared(self.settings_class), self.preset)
        for member in self.members:
            passed_on = with_defaults(find(member.model).settings, self.preset)
            settings |= {name: passed_on[name] for name in self.preset if name in passed_on.keys() - settings}
        # A builder's keyword that is also the family's, such as `learning_rate`, changes only the default.
        shared = {name: own.default for name, own in self.builder_settings.items() if name in settings}
        own = {name: setting for name, setting in self.builder_settings.items() if name not in shared}
        return with_defaults(settings, shared) | own

    def applicable(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the given settings that this model has, and that have an effect beside the others."""
        own = {name: value for name, value in given.items() if name in self.settings}
        values = complete(self.settings, own)
        return {name: value for name, value in own.items() if not obstacle(self.settings, name, values)}

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting that has an effect, with its checked value or its default.

        A given setting that the model lacks, or that can have no effect, is refused.
        """
        for name in given:
            if name not in self.settings and any(name in find(other).settings for other in model_names()):
                raise KerasentiError(
                    f"The model {self.name} has no setting {name!r}. "
                    f"Its settings: {', '.join(self.settings)}."
                )
        values = checked(self.settings, given)
        if values.get("embedding") == "bert" and "train_embedding" in values.keys() - given:
            values["train_embedding"] = False
        if values.get("optimizer") == "adamw" and "weight_decay" not in given:
            values["weight_decay"] = values["weight_decay"] or _ADAMW_DECAY
        if self.family == "rules" and values["lexicon"] == "none":
            raise KerasentiError("The lexicon model needs a lexicon: choose induced, dutir or a file.")
        return {
            name: list(value)
            if isinstance(value, tuple) and self.settings[name].annotation is not Any
            else value
            for name, value in values.items()
            if not obstacle(self.settings, name, values)
        }

    def typed(self, values: Mapping[str, Any]) -> Any:
        """The result of `resolve` as the family's dataclass."""
        names = {each.name for each in fields(self.settings_class)}
        return self.settings_class(**{name: value for name, value in values.items() if name in names})


def model_names() -> list[str]:
    blends, baselines = list(_BLENDS_AND_BASELINES)[:2], list(_BLENDS_AND_BASELINES)[2:]
    return [*blends, *networks.builders(), *baselines]


def find(model: str | Builder) -> Model:
    """The model for a built-in name, for a builder, or for a builder in a file, as in "my_nets.py:build"."""
    if callable(model):
        return _network(getattr(model, "__name__", type(model).__name__), model, {})
    if place := builder_place(model):
        return find(_builder_in_file(*place))
    return _built_in(str(model).strip().lower())


def builder_place(model: object) -> tuple[Path, str] | None:
    """The file and the function of "my_nets.py:build". For any other model it is None."""
    file, _, function = str(model).strip().rpartition(":")
    if isinstance(model, str) and file.lower().endswith(".py"):
        return Path(file).expanduser(), function
    if isinstance(model, str) and function.lower().endswith(".py"):
        raise KerasentiError(f"Name the builder after its file, as in {model}:build.")
    return None


@cache
def _built_in(name: str) -> Model:
    preset = recipes.load("models").get(name, {})
    if name in _BLENDS_AND_BASELINES:
        family, settings_class, about = _BLENDS_AND_BASELINES[name]
        return Model(name, about, family, settings_class, preset)
    if name not in networks.builders():
        raise unknown("model", name, model_names())
    return _network(name, networks.builders()[name], preset)


def _network(name: str, builder: Builder, preset: Mapping[str, Any]) -> Model:
    parameters: Sequence[str] = list(inspect.signature(builder).parameters)
    if len(parameters) < 2:
        raise KerasentiError(
            f"The builder {name} must take (embedding, num_classes) or (encoder, num_classes)."
        )
    about = (inspect.getdoc(builder) or "").partition("\n")[0].rstrip(".")
    if parameters[0] == "encoder":
        preset = {**recipes.load("models")["bert"], **preset}
        return Model(name, about, "bert", families.BertNetworkSettings, preset, builder)
    preset = {**recipes.load("models")["words"], **preset}
    return Model(name, about, "words", families.WordNetworkSettings, preset, builder)


def _builder_in_file(file: Path, function: str) -> Builder:
    if not file.is_file():
        raise KerasentiError(f"There is no file {file} to take the builder {function} from.")
    names = _run_file(file.resolve(), file_digest(file))
    if not callable(names.get(function)):
        own = [name for name, value in names.items() if getattr(value, "__module__", None) == file.stem]
        raise unknown(f"builder in {file}", function, own)
    return names[function]


@cache
def _run_file(file: Path, contents: str) -> dict[str, Any]:
    """The names that a user's file defines. It runs again when its `contents` change."""
    import_module("kerasenti.backend")  # The file imports Keras, so our defaults for it must be set first.
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # The file may import its neighbours.
    try:
        return runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:
        raise KerasentiError(f"{file} could not be run. {type(error).__name__}: {error}") from error

"""One model with all its settings, as a study trains it."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import cloudpickle

from kerasenti.study.spec.values import is_plain, plain
from kerasenti.training import models
from kerasenti.training.models import Builder, Model
from kerasenti.training.sources import Source, parts, sources

# Not that of `train`, which has little to sweep.
DEFAULT_MODEL = "slcabg"


@dataclass(frozen=True)
class Configuration:
    """`model` is a built-in name or a builder. `settings` has every setting that has an effect."""

    model: str | Builder
    settings: dict[str, Any]

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Configuration:
        """From `model` and settings. Those that the model lacks, or that have no effect, are left out."""
        settings = dict(given)
        model = name_or_builder(settings.pop("model", DEFAULT_MODEL))
        kind = models.find(model)
        return cls(model, kind.resolve(kind.applicable(settings)))

    @property
    def kind(self) -> Model:
        return models.find(self.model)

    @property
    def sources(self) -> list[Source]:
        return sources(self.kind, self.settings)

    @property
    def tunes_bert(self) -> bool:
        return any(part.family == "bert" for part, _ in parts(self.kind, self.settings))

    @property
    def values(self) -> dict[str, Any]:
        """The keywords of a `SentimentClassifier`."""
        return {"model": self.model, **self.settings}

    @property
    def python_only(self) -> bool:
        """Whether it has a builder or another object, of which the store keeps only a label."""
        return not is_plain(self.values)

    def plain(self) -> dict[str, Any]:
        return {"model": self.kind.name, **plain(self.settings)}

    def with_seed(self, repeat: int) -> Configuration:
        """The configuration for the seed that comes `repeat` after its own."""
        seed = (self.settings["seed"] + repeat) % 2**31
        return Configuration(self.model, self.settings | {"seed": seed})

    def __reduce__(self) -> tuple[Any, ...]:
        if self.python_only:
            return _unpickle_with_keras, (cloudpickle.dumps((self.model, self.settings)),)
        return Configuration, (self.model, self.settings)


def name_or_builder(model: str | Builder) -> str | Builder:
    """A built-in model's own name, or the user's builder, read from its file if it is "my_nets.py:build"."""
    kind = models.find(model)
    is_own = callable(model) or models.builder_place(model)
    return kind.builder if is_own and kind.builder else kind.name


def _unpickle_with_keras(pickled: bytes) -> Configuration:
    """A builder or a Keras object imports Keras as it reaches a worker, so the backend is set up first."""
    import_module("kerasenti.backend")
    return Configuration(*cloudpickle.loads(pickled))

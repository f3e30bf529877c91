"""What a configuration depends on besides its settings: corpora, word lists, files and BERT's weights.

Run keys, `fetch`, the cluster and the checks before training all take their answer from here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kerasenti.datasets import catalogue
from kerasenti.training.members import member_values
from kerasenti.training.models import Model, find


@dataclass(frozen=True)
class Source:
    """Data that training reads.

    Attributes:
        setting: The setting that names it, such as "lexicon".
        name: A catalogue entry, a path, or a model on Hugging Face.
    """

    setting: str
    name: str

    @property
    def in_catalogue(self) -> bool:
        return self.setting != "bert" and self.name in catalogue.entries()

    def files(self) -> list[Path]:
        """Its files on this machine. What is not here yet is downloaded."""
        if self.setting == "bert":
            from kerasenti.bert.hub import Pretrained

            return Pretrained.find(self.name).files
        if self.in_catalogue:
            return catalogue.fetch(self.name)
        path = Path(self.name)
        return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


def parts(model: Model, values: Mapping[str, Any]) -> list[tuple[Model, dict[str, Any]]]:
    """The model with its resolved settings and, for a blend, each member with all of its own."""
    members = [(find(member.model), member_values(member, values)) for member in model.members]
    return [(model, dict(values)), *members]


def sources(model: Model, values: Mapping[str, Any]) -> list[Source]:
    """Everything that the resolved settings `values` make training read."""
    found = []
    for part, own in parts(model, values):
        for name, value in own.items():
            setting = part.settings[name]
            if setting.names_a_source:
                items = value if isinstance(value, list) else [value]
                named = [item for item in items if item in catalogue.entries() or item not in setting.words]
                found += [Source(name, str(item)) for item in named]
    return list(dict.fromkeys(found))

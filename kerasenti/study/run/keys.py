"""A run's key: it changes whenever anything that decides the result does."""

from dataclasses import asdict
from typing import Any

from kerasenti.datasets import catalogue
from kerasenti.study.run.code import Fingerprinter
from kerasenti.study.spec.configuration import Configuration
from kerasenti.support.digests import digest, file_digest
from kerasenti.training.sources import Source, parts

# Raise this when a change to kerasenti changes what a configuration computes.
METHOD = 2


class Keys:
    """Makes configurations' keys. Files count by their contents and not their names, so a folder can move.

    Args:
        with_bert: If false, a BERT model counts by its name alone, and so is not downloaded. Such a key
            matches no stored run.
    """

    def __init__(self, with_bert: bool = True) -> None:
        self._with_bert = with_bert
        self._contents: dict[Source, Any] = {}

    def of(self, configuration: Configuration) -> str:
        """It covers a blend's members too, with all their settings."""
        kind, describe = configuration.kind, Fingerprinter().describe
        contents = {source: self._contents_of(source) for source in configuration.sources}

        def by_contents(name: str, value: Any) -> Any:
            if isinstance(value, list):
                return [by_contents(name, item) for item in value]
            return contents.get(Source(name, value), value) if isinstance(value, str) else describe(value)

        settings = [
            {name: by_contents(name, value) for name, value in values.items()}
            for _, values in parts(kind, configuration.settings)
        ]
        return digest(METHOD, describe(configuration.model), settings, list(map(asdict, kind.members)))

    def _contents_of(self, source: Source) -> Any:
        if source not in self._contents:
            if source.in_catalogue:
                files = catalogue.entries()[source.name].files
                self._contents[source] = [source.name, *(file.sha256 for file in files)]
            elif source.setting == "bert" and not self._with_bert:
                self._contents[source] = source.name
            else:
                self._contents[source] = list(map(file_digest, source.files()))
        return self._contents[source]

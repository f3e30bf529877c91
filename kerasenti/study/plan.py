"""A study's specification, from Python or from TOML."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from kerasenti import recipes
from kerasenti.datasets import Corpus, catalogue
from kerasenti.errors import KerasentiError, unknown
from kerasenti.files import read_text
from kerasenti.settings import RULES, Rule
from kerasenti.study.design import Design

_RULES = {
    "protocol": Rule("", words=("holdout", "kfold", "5x2", "official")),
    "folds": Rule("", int, 2, 100),
    "test_share": Rule("", float, 0.01, 0.9),
    "sample": Rule("", int, 2),
    "seed": RULES["seed"],
    "min_length": RULES["min_length"],
    "stars": Rule("", int, 2, 5),
    "keep_repeats": Rule("", bool),
    "word_clouds": Rule("", bool),
}
_TABLES = ("settings", "sweep", "grid")


@dataclass
class Plan:
    """What to run. Everything is checked on construction, before any data is read.

    Args:
        corpus: A catalogue name, a path or a `Corpus`.
        settings: The base configuration, with `model` among its keys.
        sweep: Values to try one factor at a time, around `settings`.
        grid: Values to try in every combination. With both, each point of the grid is swept.
        protocol: `holdout` (of `test_share`), `kfold` (of `folds`), `5x2` or `official`.
        sample: Use a stratified sample of this many rows.
        seed: Seeds the sample and the folds. Training has a `seed` of its own in `settings`.
        min_length: Drop reviews with fewer characters from the corpus.
        keep_repeats: Keep repeated texts. They still never straddle a split.
        word_clouds: Store the commonest words' counts, and draw them.
        about: A sentence for the top of the report.
    """

    corpus: str | os.PathLike[str] | Corpus = "reviews"
    _: KW_ONLY
    settings: Mapping[str, Any] = field(default_factory=dict)
    sweep: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, Any] = field(default_factory=dict)
    protocol: str = "kfold"
    folds: int = 3
    test_share: float = 0.2
    sample: int | None = None
    seed: int = 0
    min_length: int = 0
    keep_repeats: bool = False
    word_clouds: bool = False
    text_column: str | int | None = None
    label_column: str | int | None = None
    encoding: str | None = None
    stars: int = 2
    name: str = ""
    about: str = ""

    def __post_init__(self) -> None:
        for name, rule in _RULES.items():
            if name != "sample" or self.sample is not None:
                setattr(self, name, rule.check(name, getattr(self, name)))
        for name in _TABLES:
            if not isinstance(getattr(self, name), Mapping):
                raise KerasentiError(f"{name} must be a table, [{name}], of names and values.")
        if not isinstance(self.corpus, str | os.PathLike | Corpus):
            raise KerasentiError(f"corpus must be one name or path; received {self.corpus!r}.")
        own = self.corpus.name if isinstance(self.corpus, Corpus) else Path(self.corpus).stem
        self.name = str(self.name or own)
        self.design()

    def design(self) -> Design:
        return Design(self.settings, self.sweep, self.grid)

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """A built-in study by name, or a TOML file. Paths in a file are relative to it."""
        built_in = {path.stem: path for path in sorted((recipes.FOLDER / "studies").glob("*.toml"))}
        path = built_in.get(str(source), Path(source).expanduser())
        if not path.is_file():
            raise KerasentiError(
                f"{unknown('study', str(source), built_in)} Or give a TOML file that exists."
            )
        try:
            given = tomllib.loads(read_text(path))
        except tomllib.TOMLDecodeError as error:
            raise KerasentiError(f'{path} is not valid TOML: {error}. Words need "quotes".') from error
        keys = [key.name for key in fields(cls)]
        for key in given.keys() - set(keys):
            if key in RULES or key == "model":
                raise KerasentiError(f"In {path}, move {key} under [settings].")
            raise unknown("study key", key, keys)
        if "corpus" in given:
            given["corpus"] = _beside(path, "corpus", given["corpus"])
        for table in (given[name] for name in _TABLES if isinstance(given.get(name), dict)):
            for key, value in table.items():
                if key in keys and key not in RULES:
                    raise KerasentiError(f"In {path}, move {key} to the top, above the first [table].")
                table[key] = _beside(path, key, value)
        return cls(**{"name": path.stem, **given})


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

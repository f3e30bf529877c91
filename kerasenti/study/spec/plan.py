"""A study's specification, from Python or from TOML."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from kerasenti import recipes
from kerasenti.datasets import Corpus
from kerasenti.settings import RULES, Rule, model_name, shown
from kerasenti.study.spec.claims import EPOCH, Claim, Published, from_table
from kerasenti.study.spec.design import Design
from kerasenti.study.spec.paper import PAPERS, Paper, recipe_folder
from kerasenti.study.spec.toml_file import TABLES, read_study
from kerasenti.support.errors import KerasentiError, unknown

_RULES = {
    "protocol": Rule("", words=("holdout", "kfold", "5x2", "official")),
    "folds": Rule("", int, 2, 100),
    "test_share": Rule("", float, 0.01, 0.9),
    "sample": Rule("", int, 2),
    "seed": RULES["seed"],
    "min_length": RULES["min_length"],
    "stars": Rule("", int, 2, 5),
    "keep_repeats": Rule("", bool),
    "leaky": Rule("", bool),
    "compact": Rule("", bool),
    "word_clouds": Rule("", bool),
}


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
        leaky: Keep repeated texts and let them straddle splits, which inflates scores. Figures say so.
        compact: Store probabilities to two places.
        claims: Tables with the keys of `Claim`, which the report judges.
        published: A table with the keys of `Published`, which the report draws beside the results.
        corpus_note: Follows the corpus's name on every figure, such as "standing in for Dangdang".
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
    leaky: bool = False
    compact: bool = False
    claims: Sequence[Mapping[str, Any]] = ()
    published: Mapping[str, Any] = field(default_factory=dict)
    corpus_note: str = ""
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
        for name in TABLES:
            if not isinstance(getattr(self, name), Mapping):
                raise KerasentiError(f"{name} must be a table, [{name}], of names and values.")
        if not isinstance(self.corpus, str | os.PathLike | Corpus):
            raise KerasentiError(f"corpus must be one name or path; received {self.corpus!r}.")
        own = self.corpus.name if isinstance(self.corpus, Corpus) else Path(self.corpus).stem
        self.name = str(self.name or own)
        from_table(Published, self.published)
        self.checked_claims(self.design())

    def design(self) -> Design:
        return Design(self.settings, self.sweep, self.grid)

    def checked_claims(self, design: Design) -> list[Claim]:
        """The claims, once each is known to be about one curve of the design."""
        claims = [from_table(Claim, table) for table in self.claims]
        for claim in (claim for claim in claims if not claim.untestable and claim.factor != EPOCH):
            curves = {"model": {"": [(model_name(design.configurations[0].model), 0)]}} | design.curves
            if claim.factor not in curves:
                raise unknown("factor in a claim", claim.factor, [*curves, EPOCH])
            series, *others = curves[claim.factor].values()
            if others:
                raise KerasentiError(f"A claim needs one curve, but [grid] gives {claim.factor} several.")
            values = [shown(value) for value, _ in series]
            for name in set(claim.named) - set(values):
                raise unknown(f"{claim.factor} in a claim", name, values)
        return [claim.by_name() for claim in claims]

    @classmethod
    def load(cls, source: str | os.PathLike[str], scale: str = "standard") -> Self:
        """A built-in study by name, or a TOML file. Paths in a file are relative to it."""
        built_in = built_in_studies()
        path = built_in.get(str(source), Path(source).expanduser())
        if not path.is_file():
            raise KerasentiError(
                f"{unknown('study', str(source), built_in)} Or give a TOML file that exists."
            )
        name = str(source) if str(source) in built_in else path.stem
        return cls(**{"name": name, **read_study(path, scale, [key.name for key in fields(cls)])})


def built_in_studies() -> dict[str, Path]:
    """The studies' files by name. A paper's are named PAPER/STUDY."""
    found = {path.stem: path for path in sorted((recipes.FOLDER / "studies").glob("*.toml"))}
    for paper, folder in zip(PAPERS, map(recipe_folder, PAPERS), strict=True):
        found |= {f"{paper}/{name}": folder / f"{name}.toml" for name in Paper.read(folder).studies}
    return found

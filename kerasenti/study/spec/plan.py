"""A study's specification, from Python or from TOML."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from kerasenti import recipes
from kerasenti.datasets import Corpus
from kerasenti.settings.declaring import declared
from kerasenti.settings.showing import shown
from kerasenti.study.spec.claims import EPOCH, Claim, Published, from_table
from kerasenti.study.spec.design import Design
from kerasenti.study.spec.paper import PAPERS, Paper, recipe_folder
from kerasenti.study.spec.space import Space
from kerasenti.study.spec.toml_file import TABLES, read_study
from kerasenti.support.errors import KerasentiError, unknown

Metric = Literal["accuracy", "macro_f1", "f1", "auc"]
Protocol = Literal["holdout", "kfold", "5x2", "official"]
Language = Literal["en", "zh"]

DEFAULT_TRIALS = 20


@dataclass
class Selection:
    """The keys that decide which rows a study has. `Plan` explains them."""

    corpus: str | os.PathLike[str] | Corpus = "reviews"
    _: KW_ONLY
    text_column: str | int | None = None
    label_column: str | int | None = None
    encoding: str | None = None
    stars: Literal[2, 3, 5] = 2
    labels: str | Mapping[Any, str] | None = None
    protocol: Protocol = "kfold"
    sample: Annotated[int, Field(ge=2)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    min_length: Annotated[int, Field(ge=0)] = 0
    keep_repeats: bool = False
    leaky: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.corpus, str | os.PathLike | Corpus):
            raise KerasentiError(f"corpus must be one name or path; received {self.corpus!r:.200}.")
        for name, key in declared(type(self), skip=1).items():
            value = getattr(self, name)
            if name in TABLES:
                if not isinstance(value, Mapping) or not all(isinstance(each, str) for each in value):
                    raise KerasentiError(f"{name} must be a table, [{name}], of names and values.")
            elif name not in ("claims", "published"):
                checked = key.check(value)
                is_free_text = isinstance(value, str) and "text" in key.legal
                setattr(self, name, value if is_free_text else checked)


@dataclass(kw_only=True)
class Plan(Selection):
    """What to run. Everything is checked on construction, before any data is read.

    Args:
        corpus: A catalogue name, a path or a `Corpus`.
        text_column, label_column, encoding, stars, labels: How to read it, as for `load_corpus`.
        settings: The base configuration, with `model` among its keys.
        sweep: Values to try one factor at a time, around `settings`.
        grid: Values to try in every combination. With both, each point of the grid is swept.
        variants: An ablation. `settings` runs as "full", and so does each named change to it.
        search: In place of those three, ranges and lists in which Optuna searches, inside each fold.
        trials: How many configurations the search tries in each fold: 20 if not given.
        protocol: `holdout` (of `test_share`), `kfold` (of `folds`), `5x2` or `official`.
        seeds: How many training seeds each fold has. Their scores are averaged.
        metric: The score of the curves, the best point, the search and the tests.
        sample: Use a stratified sample of this many rows.
        seed: Seeds the sample, the folds and the search. Training has a `seed` of its own in `settings`.
        min_length: Drop reviews with fewer characters from the corpus.
        keep_repeats: Keep repeated texts. They still stay on one side of each split.
        leaky: Keep repeated texts and let them cross splits, which inflates scores. Figures say so.
        compact: Store probabilities to two places.
        claims: Tables with the keys of `Claim`, which the report judges.
        published: A table with the keys of `Published`, which the report draws beside the results.
        language: Of the figures, tables and page: `en` or `zh`.
        captions: Write the corpus and the protocol under each figure.
        corpus_note: Follows the corpus's name in captions, such as "standing in for Dangdang".
        word_clouds: Store the commonest words' counts, and draw them.
        name: The default folder's name, and the report's title.
        about: A sentence for the top of the report.

    Example:
        study = Study("hotel", settings={"model": "svm"}, sweep={"C": [0.1, 1, 10]}, metric="macro_f1")
        results = study.run("figures/penalty")
        results.compare("C=0.1", "C=1")
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    sweep: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, Any] = field(default_factory=dict)
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    search: Mapping[str, Any] = field(default_factory=dict)
    trials: Annotated[int, Field(ge=1, le=1000)] | None = None
    folds: Annotated[int, Field(ge=2, le=100)] = 3
    test_share: Annotated[float, Field(ge=0.01, le=0.9)] = 0.2
    seeds: Annotated[int, Field(ge=1, le=100)] = 1
    metric: Metric = "accuracy"
    compact: bool = False
    claims: Sequence[Mapping[str, Any]] = ()
    published: Mapping[str, Any] = field(default_factory=dict)
    language: Language = "en"
    captions: bool = True
    corpus_note: str = ""
    word_clouds: bool = False
    name: str = ""
    about: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.name = self.name or (
            self.corpus.name if isinstance(self.corpus, Corpus) else Path(self.corpus).stem
        )
        if self.search and (self.sweep or self.grid or self.variants or self.claims):
            raise KerasentiError(
                "[search] cannot go with [sweep], [grid], [variants] or claims. Give it its own study."
            )
        if self.trials and not self.search:
            raise KerasentiError("trials has no effect without [search]. Add that table, or leave it out.")
        if "seed" in self.search:
            raise KerasentiError("A search for the best seed would only fit noise. Use seeds = 3 instead.")
        if self.seeds > 1 and "seed" in (*self.sweep, *self.grid):
            raise KerasentiError(
                "seeds averages over training seeds, so seed cannot also be a factor. Keep one."
            )
        if not isinstance(self.claims, list | tuple):
            raise KerasentiError("claims must be a list of tables. In TOML, begin each with [[claims]].")
        from_table(Published, self.published)
        if self.search:
            self.space()
        else:
            self.checked_claims(self.design())

    def design(self) -> Design:
        return Design(self.settings, self.sweep, self.grid, self.variants)

    def space(self) -> Space:
        return Space(self.settings, self.search)

    def checked_claims(self, design: Design) -> list[Claim]:
        """The claims, once each is known to be about one curve of the design."""
        curves = {"model": {"": [(design.configurations[0].kind.name, 0)]}} | design.curves
        checked = []
        for claim in (from_table(Claim, table) for table in self.claims):
            if claim.untestable or claim.factor == EPOCH:
                checked.append(claim.by_name())
                continue
            if claim.factor not in curves:
                raise unknown("factor in a claim", claim.factor, [*curves, EPOCH])
            series, *others = curves[claim.factor].values()
            if others:
                raise KerasentiError(f"A claim needs one curve, but [grid] gives {claim.factor} several.")
            checked.append(claim.by_name([shown(value) for value, _ in series]))
        return checked

    @classmethod
    def load(cls, source: str | os.PathLike[str], scale: str = "standard") -> Self:
        """A built-in study by name, or a TOML file. Paths in a file are relative to it."""
        built_in = built_in_studies()
        path = built_in.get(str(source), Path(source).expanduser())
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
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

"""The shape of `study.json`. A key that format 1 lacks has a default, which is what format 1 meant."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from kerasenti.datasets import Classes
from kerasenti.study.spec.claims import Claim, Published, from_table
from kerasenti.study.spec.paper import Paper
from kerasenti.study.spec.plan import Language, Metric, Protocol

# A key is part of a file's name, so it can hold nothing that leads out of the folder.
Key = Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]


class StoredConfiguration(BaseModel):
    """`runs` has a key for each seed of fold 1, then for each seed of fold 2, and so on.

    `python_only` marks one with a builder or a Keras object, of which only a label is stored.
    """

    label: str
    model: str
    settings: dict[str, Any]
    runs: list[Key] = Field(min_length=1)
    variant: str | None = None
    python_only: bool = False

    @model_validator(mode="after")
    def _seed_is_a_number(self) -> Self:
        if not isinstance(self.settings.get("seed", 0), int):
            raise ValueError("the seed must be a whole number")
        return self


class Trial(BaseModel):
    """One try of a search, scored on validation rows. `curve` has a network's accuracy after each epoch."""

    settings: dict[str, Any]
    state: Literal["complete", "pruned", "failed"]
    score: float | None = None
    curve: list[float] = []
    seconds: float = 0.0
    failure: str = ""


def winner(trials: list[Trial]) -> Trial | None:
    """The first of the complete trials with the highest score."""
    complete = [trial for trial in trials if trial.state == "complete"]
    return max(complete, key=lambda trial: trial.score or 0.0, default=None)


class StoredSearch(BaseModel):
    """A search.

    Attributes:
        folds: Each fold's trials, in order.
        chosen: The model and all the settings of each fold's winner. It is empty where there is none.
        importance: Each searched setting's share of the variation in the trials' scores.
    """

    space: dict[str, Any]
    trials: int
    folds: list[list[Trial]]
    chosen: list[dict[str, Any]]
    importance: dict[str, float] = {}


class Cloud(BaseModel):
    title: str
    words: dict[str, int | float]


class Origin(BaseModel):
    """The study's keys that read its rows again, and a digest that checks them."""

    selection: dict[str, Any]
    digest: str


class PaperDescription(BaseModel):
    """The shape of a replication's `paper.json`. `paper` has the keys of `Paper`."""

    format: int
    scale: str
    paper: Paper
    language: Language = "en"


class Description(BaseModel):
    """A study's design and corpus. It holds no review.

    Attributes:
        labels: Each class's count of rows. Classes are numbered in this order.
        polarities: -1, 0 or 1 for each class, or None if that is unknown.
        curves: `curves[factor][series]` lists `(value, configuration number)`.
        rows: The key of the stored row numbers.
    """

    format: int
    name: str
    about: str
    corpus: str
    corpus_note: str
    credit: str
    notes: list[str]
    labels: dict[str, Annotated[int, Field(ge=1, le=10**12)]] = Field(min_length=2)
    polarities: list[Annotated[int, Field(ge=-1, le=1)]] | None = None
    dropped: dict[str, int]
    protocol: Protocol
    protocol_text: str
    test_share: float | None = None
    keep_repeats: bool = False
    leaky: bool
    seeds: int = Field(1, ge=1)
    metric: Metric = "accuracy"
    language: Language = "en"
    captions: bool = True
    claims: list[dict[str, Any]]
    published: dict[str, Any]
    configurations: list[StoredConfiguration] = Field(min_length=1)
    curves: dict[str, dict[str, list[tuple[Any, int]]]]
    search: StoredSearch | None = None
    clouds: list[Cloud]
    failures: list[str]
    rows: Key | None = None
    origin: Origin | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        runs = {len(each.runs) for each in self.configurations}
        if len(runs) > 1 or runs.pop() % self.seeds:
            raise ValueError("every configuration must have a run for each fold and seed")
        folds = len(self.configurations[0].runs) // self.seeds
        if self.protocol == "5x2" and folds != 10:
            raise ValueError("5x2 cross-validation must have 10 folds")
        if self.search and not len(self.search.folds) == len(self.search.chosen) == folds:
            raise ValueError("a search must have trials for each fold")
        if self.polarities is not None and len(self.polarities) != len(self.labels):
            raise ValueError("every class must have a polarity")
        points = [point for curve in self.curves.values() for series in curve.values() for point in series]
        if not all(0 <= number < len(self.configurations) for _, number in points):
            raise ValueError("a curve names a configuration that the study lacks")
        if not all(curve and all(curve.values()) for curve in self.curves.values()):
            raise ValueError("a curve has no points")
        for claim in (from_table(Claim, table) for table in self.claims):
            known = claim.factor in ("model", "epoch", *self.curves)
            if not claim.untestable and not (known and len(self.curves.get(claim.factor, "1")) == 1):
                raise ValueError(f"no single curve shows {claim.factor}, which a claim is about")
        from_table(Published, self.published)
        return self

    @model_validator(mode="after")
    def _complete_format_1(self) -> Self:
        if self.format == 1:
            self.keep_repeats = self.leaky
            if self.protocol == "holdout":
                self.test_share = float(self.protocol_text.partition("%")[0]) / 100
            classes = Classes.of(self.labels)
            if known := classes.polarities:
                self.polarities = [known[number] for number in classes.numbers(self.labels)]
        return self

"""The shape of `study.json`. A key that format 1 lacks has a default, which is what format 1 meant."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from kerasenti.study.spec.claims import Claim, Published, from_table

Metric = Literal["accuracy", "macro_f1", "f1", "auc"]
Protocol = Literal["holdout", "kfold", "5x2", "official"]
Language = Literal["en", "zh"]

# A key is part of a file's name, so it can hold nothing that leads out of the folder.
Key = Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]

_POLARITIES: dict[str, Any] = {"negative": -1, "neutral": 0, "positive": 1}


class StoredConfiguration(BaseModel):
    """`runs` has a key for each seed of fold 1, then for each seed of fold 2, and so on."""

    label: str
    model: str
    settings: dict[str, Any]
    runs: list[Key] = Field(min_length=1)
    variant: str | None = None


class Trial(BaseModel):
    """One try of a search, scored on validation rows. `curve` has its score after each epoch."""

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
    """`folds` has each fold's trials, in order. The values of `importance` sum to 1."""

    space: dict[str, Any]
    trials: int
    folds: list[list[Trial]]
    importance: dict[str, float] = {}


class Cloud(BaseModel):
    title: str
    words: dict[str, int | float]


class Description(BaseModel):
    """A study's design and corpus. It holds no review.

    Attributes:
        labels: Each class's count of rows. Classes are numbered in this order.
        polarities: -1, 0 or 1 for each class, or None if that is unknown.
        curves: `curves[factor][series]` lists `(value, configuration number)`.
        rows: The key of the stored row numbers.
        origin: The study's keys that read the same rows again, and `digest`, which checks them.
    """

    format: int
    name: str
    about: str
    corpus: str
    corpus_note: str
    credit: str
    notes: list[str]
    labels: dict[str, Annotated[int, Field(ge=1, le=10**12)]] = Field(min_length=2)
    polarities: list[Literal[-1, 0, 1]] | None = None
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
    origin: dict[str, Any] = {}

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        runs = {len(each.runs) for each in self.configurations}
        if len(runs) > 1 or runs.pop() % self.seeds:
            raise ValueError("every configuration must have a run for each fold and seed")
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
            if set(self.labels) <= _POLARITIES.keys():
                self.polarities = [_POLARITIES[name] for name in self.labels]
        return self

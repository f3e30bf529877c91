"""The results of an analysis, and the files that hold them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, field, fields, replace
from datetime import date
from pathlib import Path
from typing import Literal

from kerasenti.aspects.complaints import Complaint
from kerasenti.aspects.dimensions import load_dimensions
from kerasenti.aspects.folder import STORED, SUMMARY, outputs
from kerasenti.aspects.mentions import POLARITIES, Mention
from kerasenti.aspects.scores import Cell
from kerasenti.aspects.tallies import Tally
from kerasenti.datasets import write_table
from kerasenti.plotting.pages import write_text
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import read_json
from kerasenti.text import Lexicon

_REMEDY = "Delete it, and run kerasenti aspects again."


@dataclass
class Overview:
    """The counts of reviews, with which a report opens.

    Attributes:
        covered: The number of reviews that mention a dimension.
        repeats, empty: The numbers of rows that were left out.
        has_neutral: Whether the model can call a review neutral.
        complaints: Each dimension that is mentioned, with the most complaints first.
        unmatched: The commonest words in complaints that match no dimension.
        every: "day", "week" or "month", if there is a trend.
        trend: Each period that has reviews, in order.
    """

    dimension_set: str
    covered: int
    repeats: int
    empty: int
    has_neutral: bool
    whole: Tally
    complaints: list[Complaint] = field(repr=False)
    unmatched: list[Complaint] = field(repr=False)
    groups: list[Tally] = field(repr=False)
    every: str | None
    trend: list[Tally] = field(repr=False)

    @property
    def coverage(self) -> float:
        """The share of reviews that mention a dimension."""
        return self.covered / max(self.whole.reviews, 1)


@dataclass
class Summary:
    """All that a report shows.

    Attributes:
        dimensions: Those that were mentioned.
        scores: A cell for each group and each dimension that it mentions.
        ranking: A cell for each group over all its mentions, best first.
        telling: For each of `scores`, its strongest "positive" and "negative" clauses.
        grown: The opinion words that each dimension gained from this corpus.
        notes: Warnings about this corpus.
        overview: None in a summary that version 0.1 stored.
        chinese: The dimensions' names in Chinese.
    """

    corpus: str
    by: str | None
    reviews: int
    dimensions: list[str]
    scores: list[Cell]
    ranking: list[Cell]
    telling: list[dict[str, list[str]]] = field(repr=False)
    grown: dict[str, Lexicon] = field(repr=False)
    notes: list[str]
    overview: Overview | None = None
    chinese: dict[str, str] = field(default_factory=dict, repr=False)
    language: Literal["en", "zh"] = "en"


@dataclass(kw_only=True)
class Analysis(Summary):
    """A summary with every mention behind it.

    A mention's group is `groups[mention.review]`, and its row in the user's file is `rows[mention.review]`.
    """

    overview: Overview
    mentions: list[Mention] = field(repr=False)
    groups: list[str] = field(repr=False)
    rows: list[int] = field(repr=False)
    days: list[date | None] = field(repr=False)

    def save(self, folder: str | Path, source: str | Path | None = None, quotes: bool = True) -> None:
        """Write the tables and the summary. `source` is the input, which is never overwritten.

        Without `quotes`, no clause of a review is written.
        """
        folder = Path(folder).expanduser()
        summary = {each.name: getattr(self, each.name) for each in fields(Summary)}
        if not quotes:
            summary["telling"] = [{side: [] for side in cell} for cell in self.telling]
            summary["overview"] = replace(
                self.overview,
                complaints=[replace(each, quotes=[]) for each in self.overview.complaints],
                unmatched=[replace(each, quotes=[]) for each in self.overview.unmatched],
            )
        files = outputs(folder, [name for name in STORED if quotes or name != "clauses.csv"], [source])
        with files.writing():
            columns = [each.name for each in fields(Cell)]
            write_table(folder / "scores.csv", columns, map(astuple, self.scores))
            ranks = ((rank, *astuple(cell)) for rank, cell in enumerate(self.ranking, start=1))
            write_table(folder / "ranking.csv", ["rank", *columns], ranks)
            if quotes:
                columns = ["group", "review", "dimension", "clause", "polarity", "score"]
                columns += [*(f"p_{name}" for name in POLARITIES), "row"]
                columns += ["date"] if self.overview.every else []
                write_table(folder / "clauses.csv", columns, self._clause_rows())
            write_text(folder / SUMMARY, json.dumps(summary, default=asdict))

    def _clause_rows(self) -> Iterator[list[str | float]]:
        for each in self.mentions:
            row, day = self.rows[each.review], self.days[each.review]
            numbers = [
                round(number, 4) for number in (each.score, each.negative, each.neutral, each.positive)
            ]
            cells: list[str | float] = [
                self.groups[each.review],
                row,
                each.dimension,
                each.clause,
                each.polarity,
            ]
            cells += [*numbers, row]
            if self.overview.every:
                cells.append(day.isoformat() if day else "")
            yield cells


def read_summary(folder: Path) -> Summary:
    """The summary that is stored in `folder`. A damaged one gets a clear error."""
    from pydantic import TypeAdapter, ValidationError

    path = folder / SUMMARY
    try:
        summary = TypeAdapter(Summary).validate_python(read_json(path, _REMEDY))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the whole file"
        raise KerasentiError(f"{path} is damaged ({place}: {fault['msg']}). {_REMEDY}") from None
    if not _is_consistent(summary):
        raise KerasentiError(f"{path} is damaged: its parts do not agree. {_REMEDY}")
    if summary.overview is None:
        shipped = [*load_dimensions("cars"), *load_dimensions("phones")]
        summary.chinese = {each.key: each.chinese for each in shipped}
    return summary


def _is_consistent(summary: Summary) -> bool:
    if overview := summary.overview:
        try:
            for period in overview.trend:
                date.fromisoformat(period.name)
        except ValueError:
            return False
        tallies = [overview.whole, *overview.groups, *overview.trend]
        if (
            not overview.complaints
            or overview.every not in (("day", "week", "month") if overview.trend else (None,))
            or any(
                each.reviews < 1 or min(each.negative, each.neutral, each.positive) < 0 for each in tallies
            )
        ):
            return False
    return (
        bool(summary.dimensions and summary.ranking)
        and len(summary.telling) == len(summary.scores)
        and all({"positive", "negative"} <= clauses.keys() for clauses in summary.telling)
        and all(
            -1 <= cell.low <= cell.score <= cell.high <= 1 for cell in [*summary.scores, *summary.ranking]
        )
    )

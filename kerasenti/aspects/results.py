"""The results of an analysis, and the files that hold them."""

import json
from dataclasses import asdict, astuple, dataclass, field, fields
from pathlib import Path

from kerasenti.aspects.mentions import POLARITIES, Mention
from kerasenti.aspects.scores import Cell
from kerasenti.datasets import write_table
from kerasenti.support.files import explaining, read_text, replacing
from kerasenti.text import Lexicon

SUMMARY = "aspects.json"


@dataclass
class Summary:
    """All that a report shows.

    Attributes:
        dimensions: Those that were mentioned.
        scores: A cell for each group and each dimension that it mentions.
        ranking: A cell for each group over all its mentions, best first.
        telling: For each of `scores`, its strongest "positive" and "negative" clauses.
        grown: The opinion words that each dimension gained from this corpus.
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


@dataclass
class Analysis(Summary):
    """A summary with every mention behind it. `groups[mention.review]` is a mention's group."""

    mentions: list[Mention] = field(repr=False)
    groups: list[str] = field(repr=False)

    def save(self, folder: Path, source: str | Path | None = None, quotes: bool = True) -> None:
        """Write the tables and the summary. `source` is the input, which is never overwritten.

        Without `quotes`, no clause of a review is written.
        """
        columns = [each.name for each in fields(Cell)]
        write_table(folder / "scores.csv", columns, map(astuple, self.scores), source=source)
        ranks = ((rank, *astuple(cell)) for rank, cell in enumerate(self.ranking, start=1))
        write_table(folder / "ranking.csv", ["rank", *columns], ranks, source=source)
        summary = {each.name: getattr(self, each.name) for each in fields(Summary)}
        if quotes:
            columns = ["group", "review", "dimension", "clause", "polarity", "score"]
            columns += [f"p_{name}" for name in POLARITIES]
            write_table(folder / "clauses.csv", columns, map(self._row, self.mentions), source=source)
        else:
            summary["telling"] = [{side: [] for side in cell} for cell in self.telling]
        with explaining("write", folder / SUMMARY), replacing(folder / SUMMARY) as scratch:
            scratch.write_text(json.dumps(summary, default=asdict), encoding="utf-8")

    def _row(self, mention: Mention) -> list[str | float]:
        numbers = (round(getattr(mention, name), 4) for name in ("score", *POLARITIES))
        group = self.groups[mention.review]
        return [group, mention.review + 1, mention.dimension, mention.clause, mention.polarity, *numbers]


def read_summary(folder: Path) -> Summary:
    stored = json.loads(read_text(folder / SUMMARY))
    cells = {name: [Cell(**cell) for cell in stored[name]] for name in ("scores", "ranking")}
    return Summary(**stored | cells)

"""A corpus in memory, and the dropping of repeats."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kerasenti.support.errors import KerasentiError


@dataclass
class Corpus:
    """Texts with their labels, and an account of how they were read.

    Attributes:
        labels: One per text, or empty if the corpus was read without labels.
        columns: The source's other columns, row by row.
        split: "train", "dev" or "test" per row, if the corpus comes split.
        dropped: How many rows were left out, by reason.
        notes: One-line statements for the user, such as the columns used.
    """

    name: str
    texts: list[str] = field(repr=False)
    labels: list[str] = field(repr=False)
    columns: dict[str, list[str]] = field(default_factory=dict, repr=False)
    split: list[str] | None = field(default=None, repr=False)
    dropped: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    credit: str = ""
    rows: list[int] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        if len(self.rows) != len(self.texts):
            self.rows = list(range(1, len(self.texts) + 1))

    def __len__(self) -> int:
        return len(self.texts)

    def _repr_html_(self) -> str:
        from kerasenti.study.report.notebook import corpus_html

        return corpus_html(self)

    def part(self, name: str) -> "Corpus":
        """The rows of the "train", "dev" or "test" part, or every row if the corpus has no such part."""
        rows = [row for row, part in enumerate(self.split or []) if part == name]
        return self.subset(rows) if rows else self

    def training_part(self) -> "Corpus":
        """The rows to train on: all, or of a split corpus its train part, or else its dev part."""
        return self._first_part(("train", "dev"), "train on")

    def test_part(self) -> "Corpus":
        """The rows to score: all, or of a split corpus its test part, or else its dev part."""
        return self._first_part(("test", "dev"), "score")

    def _first_part(self, names: Sequence[str], purpose: str) -> "Corpus":
        if not self.split:
            return self
        for name in names:
            if name in self.split:
                return self.part(name)
        raise KerasentiError(
            f"{self.name} has no {' or '.join(names)} part to {purpose}. Add one, or name a single file."
        )

    def account(self) -> list[str]:
        """Lines that tell the user what was read, and what was left out."""
        classes = ", ".join(f"{count:,} {label}" for label, count in sorted(Counter(self.labels).items()))
        dropped = ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.items())
        first = f"{self.name}: {len(self):,} rows" + f" ({classes})" * bool(classes)
        return [first + f"; dropped {dropped}" * bool(dropped) + ".", *self.notes]

    def subset(self, rows: Sequence[int]) -> "Corpus":
        """A corpus of these rows, in this order."""

        def take(values: list[str]) -> list[str]:
            return [values[row] for row in rows] if values else []

        return replace(
            self,
            texts=[self.texts[row] for row in rows],
            labels=take(self.labels),
            columns={name: take(values) for name, values in self.columns.items()},
            split=None if self.split is None else take(self.split),
            dropped=dict(self.dropped),
            notes=list(self.notes),
            rows=[self.rows[row] for row in rows],
        )


def without(corpus: Corpus, reasons: Sequence[str]) -> Corpus:
    """Drop and count each row that has a reason to go. The rows to keep have an empty one."""
    if not any(reasons):
        return corpus
    kept = corpus.subset([row for row, reason in enumerate(reasons) if not reason])
    kept.dropped = dict(Counter(corpus.dropped) + Counter(filter(None, reasons)))
    return kept


def without_repeats(corpus: Corpus) -> Corpus:
    """Keep the first of each repeated text, or none if its labels disagree.

    A split corpus is treated part by part, and its test part stays as published.
    """
    keys = list(zip(corpus.split or [""] * len(corpus), corpus.texts, strict=True))
    labels = corpus.labels or [""] * len(corpus)
    first: dict[tuple[str, str], int] = {}
    conflicts = {key for row, key in enumerate(keys) if labels[first.setdefault(key, row)] != labels[row]}

    def reason(row: int, key: tuple[str, str]) -> str:
        if key[0] == "test":
            return ""
        if key in conflicts:
            return "conflicting"
        return "" if first[key] == row else "duplicate"

    return without(corpus, [reason(row, key) for row, key in enumerate(keys)])


def joined(name: str, parts: Sequence[Corpus]) -> Corpus:
    """The rows of all parts. A column that a part lacks is empty in its rows."""
    whole = Corpus(name, [], [], {column: [] for part in parts for column in part.columns})
    for part in parts:
        whole.texts += part.texts
        whole.labels += part.labels
        for column, values in whole.columns.items():
            values += part.columns.get(column, [""] * len(part))
    whole.split = [name for part in parts for name in part.split or []] or None
    whole.dropped = dict(sum((Counter(part.dropped) for part in parts), Counter()))
    whole.notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    return whole

"""A corpus in memory, and the dropping of rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import repeat_key

_PREVIEW_ROWS = 5
_PREVIEW_CHARACTERS = 100


@dataclass
class Corpus:
    """Texts with their labels, and an account of how they were read. `load_corpus` makes one from a file.

    Args:
        name: For messages and reports.
        texts: The reviews.
        labels: One per text, or none if the corpus has no labels.
        columns: The source's other columns, row by row.
        split: "train", "dev" or "test" per row, if the corpus has an official split.
        dropped: How many rows were left out, by reason.
        notes: One-line statements for the user, such as the columns used.
        credit: Whose data this is.
        rows: Each row's number among the source's data rows, from 1, before any was dropped or sampled.

    Example:
        >>> corpus = Corpus("mine", ["很好", "太差", "还行"], ["好评", "差评", "好评"])
        >>> corpus.subset([2, 0]).rows
        [3, 1]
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
        from kerasenti.plotting.pages import render
        from kerasenti.plotting.sections import Section

        shown = self.preview()
        labels = list(map(str, shown.labels)) or [""] * len(shown)
        table = [["Label", "Text"], *map(list, zip(labels, shown.texts, strict=True))]
        note = " ".join([*self.account(), self.credit])
        return render("sections.html", sections=[Section("", "", table=table, table_note=note)])

    def preview(self) -> Corpus:
        """A few rows, with long texts cut short. They are spread over the corpus, which may be sorted."""
        shown = self.subset(range(0, len(self), max(1, ceil(len(self) / _PREVIEW_ROWS))))
        shown.texts = [
            text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"
            for text in map(str, shown.texts)
        ]
        return shown

    def part(self, name: str) -> Corpus:
        """The rows of the "train", "dev" or "test" part. A corpus that is not split is returned whole."""
        if not self.split:
            return self
        return self.subset([row for row, part in enumerate(self.split) if part == name])

    def training_part(self) -> Corpus:
        """The train part of an official split, or else its dev part. With no split, all the rows."""
        return self._first_part(("train", "dev"), "train on")

    def test_part(self) -> Corpus:
        """The test part of an official split, or else its dev part. With no split, all the rows."""
        return self._first_part(("test", "dev"), "score")

    def _first_part(self, names: Sequence[str], purpose: str) -> Corpus:
        for name in names:
            if not self.split or name in self.split:
                return self.part(name)
        raise KerasentiError(
            f"{self.name} has no {' or '.join(names)} part to {purpose}. Add one, or name a single file."
        )

    def account(self) -> list[str]:
        """Lines that tell the user what was read, and what was left out."""
        summary = f"{self.name}: {len(self):,} rows"
        if counts := sorted(Counter(self.labels).items()):
            summary += f" ({', '.join(f'{count:,} {label}' for label, count in counts)})"
        if self.dropped:
            summary += f"; dropped {', '.join(f'{count:,} {why}' for why, count in self.dropped.items())}"
        return [f"{summary}.", *self.notes]

    def subset(self, rows: Sequence[int]) -> Corpus:
        """A corpus of the rows at these indices, from 0, in this order."""

        def take[T](values: list[T]) -> list[T]:
            return [values[row] for row in rows] if len(values) else []

        return replace(
            self,
            texts=take(self.texts),
            labels=take(self.labels),
            columns={name: take(values) for name, values in self.columns.items()},
            split=None if self.split is None else take(self.split),
            dropped=dict(self.dropped),
            notes=list(self.notes),
            rows=take(self.rows),
        )


def without(corpus: Corpus, reasons: Sequence[str]) -> Corpus:
    """Drop and count each row that has a reason to go. The rows to keep have an empty one."""
    if not any(reasons):
        return corpus
    kept = corpus.subset([row for row, reason in enumerate(reasons) if not reason])
    kept.dropped = dict(Counter(corpus.dropped) + Counter(filter(None, reasons)))
    return kept


def without_repeats(corpus: Corpus) -> Corpus:
    """Keep the first of each repeated text, or none if its labels disagree. See `text.repeats`.

    A split corpus is treated part by part, and its test part stays as published.
    """
    keys = list(zip(corpus.split or [""] * len(corpus), map(repeat_key, corpus.texts), strict=True))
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
    """The rows of all parts, with their numbers. A column that a part lacks is empty in its rows."""
    whole = Corpus(name, [], [], {column: [] for part in parts for column in part.columns})
    for part in parts:
        whole.texts += part.texts
        whole.labels += part.labels
        whole.rows += part.rows
        for column, values in whole.columns.items():
            values += part.columns.get(column, [""] * len(part))
    whole.split = [name for part in parts for name in part.split or []] or None
    whole.dropped = dict(sum((Counter(part.dropped) for part in parts), Counter()))
    whole.notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    whole.credit = "; ".join(dict.fromkeys(part.credit for part in parts if part.credit))
    return whole

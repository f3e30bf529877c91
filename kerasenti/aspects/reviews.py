"""The reviews to analyse: each with its row, its group and its date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from kerasenti.aspects.dates import ORDERS, PERIODS, Dates
from kerasenti.datasets import Corpus
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.text import clean_word
from kerasenti.text.repeats import repeat_key

MAX_GROUPS = 1000
SEPARATOR = " / "
WHOLE, BLANK = "all", "(blank)"


@dataclass
class Reviews:
    """Parallel lists, with an entry for each review that counts.

    Attributes:
        rows: Each review's row in the user's file, from 1.
        days: Each review's date, or None.
        by: The name of the column or columns that give the groups.
        every: The period of the trend, if there are dates.
        repeats, empty: How many rows were left out for each reason.
    """

    texts: list[str]
    rows: list[int]
    groups: list[str]
    days: list[date | None]
    by: str | None
    every: str | None
    repeats: int
    empty: int


def check_date_options(column: str | None, every: str | None, order: str | None) -> None:
    for option, value, legal in ("--every", every, PERIODS), ("--date-order", order, ORDERS):
        if value is not None and value not in legal:
            raise unknown(option, value, legal)
        if value is not None and column is None:
            raise KerasentiError(f"{option} needs --date, which names the column of dates.")


def select_reviews(
    corpus: Corpus, by: Sequence[str], date_column: str | None, every: str | None, date_order: str | None
) -> Reviews:
    """Leave out empty texts, and texts that repeat an earlier one of the same group and date."""
    by = list(dict.fromkeys(_column_name(corpus, name, "--by") for name in by))
    groups = _groups(corpus, by)
    days: list[date | None] = [None] * len(corpus)
    if date_column is not None:
        name = _column_name(corpus, date_column, "--date")
        dates = Dates([str(value) for value in corpus.columns[name]], name, date_order)
        days, every = dates.days, dates.choose_period(every)
    first: dict[tuple[str, date | None, str], int] = {}
    empty = 0
    for place, (text, group, day) in enumerate(zip(corpus.texts, groups, days, strict=True)):
        if key := repeat_key(text):
            first.setdefault((group, day, key), place)
        else:
            empty += 1
    if not (kept := list(first.values())):
        raise KerasentiError(f"Every text in {corpus.name} is empty. Check --text-column.")
    return Reviews(
        texts=[corpus.texts[place] for place in kept],
        rows=[corpus.rows[place] for place in kept],
        groups=[groups[place] for place in kept],
        days=[days[place] for place in kept],
        by=SEPARATOR.join(by) or None,
        every=every,
        repeats=len(corpus) - empty - len(kept),
        empty=empty + corpus.dropped.get("empty", 0),
    )


def _column_name(corpus: Corpus, typed: str, option: str) -> str:
    """The column that the user means, whatever its letter case or width."""
    if typed in corpus.columns:
        return typed
    if not corpus.columns:
        raise KerasentiError(f"{corpus.name} has no column besides its texts. Leave out {option}.")
    matching = [name for name in corpus.columns if clean_word(name) == clean_word(typed)]
    if len(matching) != 1:
        raise unknown(f"column for {option}", typed, corpus.columns)
    return matching[0]


def _groups(corpus: Corpus, by: Sequence[str]) -> list[str]:
    """Each row's group. With several columns, each combination of their values is a group."""
    if not by:
        return [WHOLE] * len(corpus)
    columns = [[str(value).strip() or BLANK for value in corpus.columns[name]] for name in by]
    groups = [SEPARATOR.join(values) for values in zip(*columns, strict=True)]
    if (count := len(set(groups))) > MAX_GROUPS:
        raise KerasentiError(
            f"--by {SEPARATOR.join(by)} gives {count:,} groups; the limit is {MAX_GROUPS:,}. "
            "Give --by a column such as the brand or the model."
        )
    return groups

"""Product dimensions and their seed words, read from TOML."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from kerasenti import recipes
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import read_toml
from kerasenti.text import clean_word

SHIPPED = {path.stem: path for path in sorted((recipes.FOLDER / "dimensions").glob("*.toml"))}
AUTO = "auto"
MAX_DIMENSIONS = 40


@dataclass(frozen=True)
class Dimension:
    """Something about a product that reviews judge.

    Attributes:
        words: Words that name it.
        more_is_better: Words that name it, and for which 高, 大 or 快 is praise.
        less_is_better: Words that name it, and for which 高, 大 or 快 is a complaint.
        broad: Words that name it only if nothing else in the clause points to a dimension. 房间 is one:
            房间不错 is about the room, and 房间很吵 is about noise.
        good, bad: Its own opinion words.
        labels: Its names in labelled corpora, in which * stands for anything.
        chinese: Its name in Chinese reports.
    """

    key: str
    words: tuple[str, ...] = ()
    more_is_better: tuple[str, ...] = ()
    less_is_better: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    broad: tuple[str, ...] = ()
    chinese: str = ""

    @property
    def names(self) -> dict[str, int]:
        """Each word that names it, with 1 if more is better, -1 if less is, and otherwise 0."""
        lists = {0: self.words + self.broad, 1: self.more_is_better, -1: self.less_is_better}
        return {word: direction for direction, words in lists.items() for word in words}

    @property
    def opinions(self) -> dict[str, float]:
        return dict.fromkeys(self.good, 1.0) | dict.fromkeys(self.bad, -1.0)


def load_dimensions(source: str | Path) -> list[Dimension]:
    """A shipped set by name, or a TOML file with a table for each dimension."""
    path = SHIPPED.get(source, Path(source)) if isinstance(source, str) else source
    path = path.expanduser()
    if not path.suffix and not path.exists():
        raise KerasentiError(
            f"{unknown('dimensions', source, [AUTO, *SHIPPED])} Or give the path of a TOML file."
        )
    tables = read_toml(path)
    if not 1 <= len(tables) <= MAX_DIMENSIONS:
        raise KerasentiError(f"{path} has {len(tables)} dimensions. Give from 1 to {MAX_DIMENSIONS}.")
    dimensions = [_dimension(key, table, path) for key, table in tables.items()]
    owners: dict[str, str] = {}
    for dimension in dimensions:
        for word in dimension.names:
            if owners.setdefault(word, dimension.key) != dimension.key:
                raise KerasentiError(
                    f"{path}: {word} names both {owners[word]} and {dimension.key}. Keep one."
                )
    return dimensions


def _dimension(key: str, table: object, path: Path) -> Dimension:
    legal = [field.name for field in fields(Dimension)[1:]]
    lists: dict[str, Any] = {}
    for name, words in (table if isinstance(table, dict) else {"words": table}).items():
        if name not in legal:
            raise KerasentiError(f"{path}, [{key}]: {unknown('key', name, legal)}")
        if name == "chinese":
            if not isinstance(words, str):
                raise KerasentiError(f'{path}, [{key}]: chinese must be one name, such as "屏幕".')
            lists[name] = words
            continue
        if not isinstance(words, list) or not all(
            isinstance(word, str) and clean_word(word) for word in words
        ):
            raise KerasentiError(
                f'{path}, [{key}]: {name} must be a list of words, such as ["屏幕", "显示"].'
            )
        lists[name] = tuple(words if name == "labels" else map(clean_word, words))
    dimension = Dimension(key, **lists)
    if not dimension.names:
        raise KerasentiError(f'{path}, [{key}]: no word names this dimension. Add words = ["..."].')
    for one, other in ("good", "bad"), ("more_is_better", "less_is_better"):
        if both := set(lists.get(one, ())) & set(lists.get(other, ())):
            raise KerasentiError(f"{path}, [{key}]: {min(both)} is in both {one} and {other}. Keep one.")
    return dimension


def key_of(label: str, dimensions: Iterable[Dimension]) -> str | None:
    """The dimension that a corpus's `label` stands for. A full name wins, then the longest pattern."""
    matches = [
        (pattern == label, len(pattern), dimension.key)
        for dimension in dimensions
        for pattern in (dimension.key, *dimension.labels)
        if pattern == label or fnmatchcase(label, pattern)
    ]
    return max(matches, key=lambda match: match[:2])[2] if matches else None

"""The one place where the order and the polarity of classes are worked out."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from kerasenti.datasets.label_words import (
    POLARITIES,
    Meanings,
    label_key,
    number_in,
    parse_meanings,
    standard_name,
    word_level,
)
from kerasenti.datasets.schemes import find_scheme, some
from kerasenti.support.errors import KerasentiError


@dataclass(frozen=True)
class Classes:
    """The classes of a corpus or a model. Make one with `Classes.of`.

    Attributes:
        values: The distinct labels as given, sorted: scikit-learn's `classes_`.
        names: Each value's name in results: "positive" for 1, "pos" or 好评. Other words keep their own.
        levels: Each value's place from -2 (very negative) to 2 (very positive), or None if it is unknown.

    Example:
        >>> classes = Classes.of(["好评", "差评", "好评"])
        >>> classes.values, classes.names, classes.order, classes.polarities
        (('好评', '差评'), ('positive', 'negative'), (1, 0), (1, -1))
    """

    values: tuple[Any, ...]
    names: tuple[str, ...]
    levels: tuple[int | None, ...]

    @classmethod
    def of(cls, labels: Iterable[Any], meanings: Meanings = None) -> Classes:
        """The classes among these labels.

        Args:
            labels: Strings, numbers or booleans, with or without repeats.
            meanings: What some of them mean, as "A=positive,B=negative" or as a mapping.
        """
        try:
            values = sorted(label.item() if isinstance(label, np.generic) else label for label in set(labels))
        except TypeError:
            raise KerasentiError("Labels must be all strings or all numbers.") from None
        typed, given = [str(value) for value in values], parse_meanings(meanings)
        read = _as_numbers(typed) or [standard_name(label) or label for label in typed]
        read = [given.get(label_key(label), name) for label, name in zip(typed, read, strict=True)]
        names = read if len(set(read)) == len(read) else typed
        return cls(tuple(values), tuple(names), tuple(map(word_level, read)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def order(self) -> tuple[int, ...]:
        """The classes' indices, most negative first. Those of unknown polarity come last, by name."""

        def place(index: int) -> tuple[int, str]:
            level = self.levels[index]
            return len(POLARITIES) if level is None else level, self.names[index]

        return tuple(sorted(range(len(self)), key=place))

    @property
    def ordered_names(self) -> list[str]:
        """The names, most negative first."""
        return [self.names[index] for index in self.order]

    @property
    def polarities(self) -> tuple[int, ...] | None:
        """-1, 0 or 1 for each class, or None if any is unknown."""
        signs = tuple(int(np.sign(level)) for level in self.levels if level is not None)
        return signs if len(signs) == len(self) else None

    def require_polarities(self, purpose: str) -> tuple[int, ...]:
        """`polarities`, or an error if they are unknown. `purpose` needs them, as in "The lexicon model"."""
        if (polarities := self.polarities) is not None:
            return polarities
        unknown = [name for name, level in zip(self.names, self.levels, strict=True) if level is None]
        example = ",".join(f"{name[:40]}=..." for name in unknown[:3])
        raise KerasentiError(
            f"{purpose[:1].upper()}{purpose[1:]} needs the polarity of each class, which is unknown for "
            f"{some(unknown)}. Give it with --labels {example} (labels= in Python), "
            "where each ... is positive, neutral or negative."
        )

    def numbers(self, labels: Iterable[Any]) -> np.ndarray:
        """Each label's index in `values`. A label may be a value, a name, or a word of the same meaning."""
        labels = list(labels)
        places = {name: index for index, name in enumerate(self.names)}
        places |= {value: index for index, value in enumerate(self.values)}
        if set(labels) - places.keys():
            places = self._places_by_meaning(labels) | places
        if lacking := set(labels) - places.keys():
            raise KerasentiError(
                f"The model never saw the label {some(sorted(repr(str(label)) for label in lacking))}. "
                f"Its classes are {some(self.ordered_names)}: relabel or remove those rows, "
                "or give their meanings with --labels."
            )
        return np.array([places[label] for label in labels], dtype=np.int64)

    def _places_by_meaning(self, labels: Sequence[Any]) -> dict[Any, int]:
        other = Classes.of(labels)
        keys = [label_key(value) for value in self.values]
        places = {}
        for value, name, level in zip(other.values, other.names, other.levels, strict=True):
            if keys.count(label_key(value)) == 1:
                places[value] = keys.index(label_key(value))
            elif 0 in self.levels and label_key(value) == "0" and level != 0:
                continue  # Beside a neutral class, 0 could mean negative or neutral.
            elif level is not None and self.levels.count(level) == 1:
                # Two feelings, such as anger and fear, share a level and are still different classes.
                index = self.levels.index(level)
                if len(self) == 2 or name in POLARITIES or self.names[index] in POLARITIES:
                    places[value] = index
        return places


def _as_numbers(labels: list[str]) -> list[str]:
    """The names of labels that are all numbers or ratings, with no two merged. Otherwise, an empty list."""
    if all(number_in(label) is not None for label in labels):
        with suppress(KerasentiError):
            scheme = find_scheme(labels)
            if len(set(scheme.names.values())) < len(labels) and scheme.has_stars:
                scheme = find_scheme(labels, stars=5)
            return [scheme.names[label] or label for label in labels]
    return []

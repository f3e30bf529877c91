"""From the labels of one file, as people write them, to class names."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from kerasenti import recipes
from kerasenti.datasets.label_words import (
    POLARITIES,
    is_missing,
    label_key,
    number_in,
    rating_level,
    standard_name,
    word_level,
    written_rating,
)
from kerasenti.support.errors import KerasentiError

MAX_CLASSES = 100

_STAR_CLASSES = {
    2: ("negative", "negative", "positive", "positive", "positive"),
    3: ("negative", "negative", "neutral", "positive", "positive"),
    5: POLARITIES,
}
_STAR_NOTES = {
    2: "1-2 negative, 3-5 positive (--stars 3 or 5 gives more classes)",
    3: "1-2 negative, 3 neutral, 4-5 positive",
    5: "one class each, from very_negative to very_positive",
}


@dataclass(frozen=True)
class Scheme:
    """How a set of labels is read.

    Attributes:
        names: Each label's class. It is empty for a label that means "unrated".
        note: The mapping, in words for the user.
        has_stars: Whether the labels are ratings.
    """

    names: dict[str, str]
    note: str = ""
    has_stars: bool = False


def check_stars(stars: int) -> None:
    """Refuse a number of classes that stars cannot be mapped to."""
    if stars not in _STAR_CLASSES:
        raise KerasentiError(f"--stars is the number of classes made from stars: 2, 3 or 5, not {stars!r}.")


def normalise_labels(values: Sequence[object], stars: int = 2) -> list[str]:
    """Class names for labels, as a file's column headed "label" would be read.

    Args:
        values: Words, numbers or ratings.
        stars: How many classes ratings become: 2, 3 or 5.

    Example:
        >>> normalise_labels(["好评", "NEG"])
        ['positive', 'negative']
    """
    check_stars(stars)
    typed = ["" if value is None else str(value) for value in values]
    distinct = commonest_first(typed)
    if missing := set(filter(is_missing, distinct)):
        row = next(row for row, label in enumerate(typed, 1) if label in missing)
        raise KerasentiError(f"Row {row} has no label. Label it or leave it out.")
    names = find_scheme(distinct, stars).names
    return [names[label] for label in typed]


def commonest_first(labels: Iterable[str]) -> list[str]:
    """The distinct labels, in the order that `find_scheme` takes."""
    return [label for label, _ in Counter(labels).most_common()]


def find_scheme(
    labels: Sequence[str],
    stars: int = 2,
    role: str = "label",
    meanings: Mapping[str, str] | None = None,
    classes: Sequence[str] = (),
    zero_is_negative: bool = False,
) -> Scheme:
    """Work out what a file's labels mean.

    Args:
        labels: The distinct labels, commonest first. None is missing.
        stars: How many classes ratings become.
        role: What the header says the column holds: "label", "rating" or "".
        meanings: What the user said, from `parse_meanings`. It comes before any rule.
        classes: The classes of a model that the labels must match.
        zero_is_negative: Read 0 and 1 as negative and positive, even if `classes` has a neutral one.
    """
    known = {label_key(name): name for name in classes}
    given = {}
    for label in labels:
        if meanings and (key := label_key(label)) in meanings:
            given[label] = known[key] if key in known and meanings[key] not in known else meanings[key]
    # As a label, "None" may be a class. As a rating, it is the lack of one.
    no_rating = recipes.load("labels")["no_rating"] if role == "rating" else ()
    unrated = {label: "" for label in labels if label_key(label) in no_rating and label not in classes}
    rest = [label for label in labels if label not in given and label not in unrated]
    if given and (numbers := [label for label in rest if number_in(label) is not None]):
        raise KerasentiError(f"--labels gives no meaning to {some(numbers)}. Give one to every number.")

    # A model's own classes stay as they are, whatever else those labels could mean.
    own = {label: known.get(label_key(label)) or known.get(standard_name(label) or "", "") for label in rest}
    if all(own.values()):
        scheme = Scheme(own, has_stars=any((number_in(label) or 0) > 1 for label in rest))
    else:
        scheme = _by_rules(rest, stars, role, classes, zero_is_negative)
    names = scheme.names | unrated | given
    if (count := len(set(names.values()))) > MAX_CLASSES:
        raise KerasentiError(
            f"The labels have {count:,} distinct values, and the limit is {MAX_CLASSES} classes. "
            "Name the right column with --label-column, or merge classes."
        )
    note = f"{mapping_note(given)} {scheme.note}".strip() if given else scheme.note
    return Scheme(names, note, scheme.has_stars)


def _by_rules(
    labels: Sequence[str], stars: int, role: str, classes: Sequence[str], zero_is_negative: bool
) -> Scheme:
    if any(word_level(name) is not None for name in classes):
        stars = 5 if {"very_negative", "very_positive"} & set(classes) else 3 if "neutral" in classes else 2
    numbers = {label: number for label in labels if (number := number_in(label)) is not None}
    words = [label for label in labels if label not in numbers]
    if not numbers or len(words) > MAX_CLASSES:
        return _words(labels, stars)
    if words:
        raise KerasentiError(
            f"The labels mix numbers ({some(numbers)}) with words ({some(words)}). "
            "Write them all one way, give their meanings with --labels, or name another --label-column."
        )
    if any(written_rating(label) is not None for label in labels):
        role = "rating"
    return _numbers(numbers, stars, role, "neutral" in classes and not zero_is_negative)


def _words(labels: Sequence[str], stars: int) -> Scheme:
    levels = {label: level for label in labels if (level := rating_level(label)) is not None}
    if len(levels) == len(labels) and not all(map(standard_name, labels)):
        if {-2, 2} & set(levels.values()):  # A five-point scale, such as Douban's.
            names = {label: _STAR_CLASSES[stars][level + 2] for label, level in levels.items()}
            counts = ", ".join(
                f"{word} is {levels[word] + 3}" for word in sorted(levels, key=levels.__getitem__)
            )
            return Scheme(names, f"Stars ({counts}): {_STAR_NOTES[stars]}.", has_stars=True)
        names = {label: POLARITIES[level + 2] for label, level in levels.items()}
        return Scheme(names, mapping_note(names))
    # Spellings that differ only in case or spacing are one class, named by the commonest.
    commonest = {label_key(label): label.strip().removeprefix("__label__") for label in reversed(labels)}
    names = {label: standard_name(label) or commonest[label_key(label)] for label in labels}
    return Scheme(names, _kept_note(sorted(set(names.values()) - set(POLARITIES))))


def _numbers(numbers: dict[str, float], stars: int, role: str, zero_may_be_neutral: bool) -> Scheme:
    values = set(numbers.values())
    shown = [f"{value:g}" for value in sorted(values)]
    if values == {1} and role not in ("label", "rating"):
        raise KerasentiError(
            "Every label is 1, which could mean positive or one star. "
            "Name the column 'label' or 'stars', or give its meaning with --labels."
        )
    if top := _top_of_scale(values, role == "rating", stars):
        return _ratings(numbers, top, stars)
    if values <= {-1, 0, 1}:
        if zero_may_be_neutral and 0 in values and -1 not in values:
            raise KerasentiError(
                "For a model with a neutral class, the label 0 could mean negative or neutral. "
                "Say which with --labels, such as 0=negative,1=positive."
            )
        meaning = {-1.0: "negative", 0.0: "neutral" if -1 in values else "negative", 1.0: "positive"}
        names = {label: meaning[number] for label, number in numbers.items()}
        return Scheme(names, mapping_note({f"{value:g}": meaning[value] for value in sorted(values)}))
    if role == "rating" or any(value % 1 for value in values):
        raise KerasentiError(
            f"The labels ({some(shown)}) are neither classes nor stars on a known scale. "
            "Give their meanings with --labels, or name another column with --label-column."
        )
    return Scheme({label: str(int(number)) for label, number in numbers.items()}, _kept_note(shown))


def _top_of_scale(values: set[float], called_rating: bool, stars: int) -> int | None:
    """The rating that means 5 stars, or None if these numbers are not ratings."""
    lowest, highest = min(values), max(values)
    if values == {1}:
        return 5 if called_rating else None
    # 0 to 4 could be five classes, so 0 means "unrated" only beside a higher rating.
    if lowest < 0 or (lowest == 0 and not (called_rating and highest > 4)):
        return None
    for scale in recipes.load("labels")["scales"]:
        in_steps = "step" not in scale or all(value % scale["step"] == 0 for value in values)
        if in_steps and scale["above"] < highest <= scale["top"]:
            # Without a header or --stars, 1, 2, 3 could be any classes. Only a 5 or a 50 marks stars.
            marked = highest == scale["top"] and highest in (5, 50)
            return scale["top"] if called_rating or marked or stars != 2 else None
    return None


def _ratings(numbers: dict[str, float], top: int, stars: int) -> Scheme:
    counts = {label: number * 5 / top for label, number in numbers.items()}
    names = {
        label: _STAR_CLASSES[stars][max(int(count), 1) - 1] if count else ""
        for label, count in counts.items()
    }
    notes = [f"Stars: {_STAR_NOTES[stars]}."]
    if top != 5:
        notes.append(f"The ratings are out of {top}, which is 5 stars.")
    if any(count % 1 for count in counts.values()):
        notes.append("Fractions of a star are rounded down.")
    if 0 in counts.values():
        notes.append("0 means unrated.")
    return Scheme(names, " ".join(notes), has_stars=True)


def mapping_note(names: Mapping[str, str]) -> str:
    """Tells the user each label's class."""
    return f"Labels: {', '.join(f'{label} is {name}' for label, name in names.items())}."


def _kept_note(names: Sequence[str]) -> str:
    if not names:
        return ""
    levels = [word_level(name) for name in names]
    described = [
        name if level is None else f"{name} ({POLARITIES[level + 2]})"
        for name, level in zip(names, levels, strict=True)
    ]
    advice = " Give their polarity with --labels, if they have one." if None in levels else ""
    return f"Labels kept as classes of their own: {some(described)}.{advice}"


def some(values: Collection[str], longest: int = 40) -> str:
    """The first few values, for a message."""
    return ", ".join(value[:longest] for value in list(values)[:10]) + (", ..." if len(values) > 10 else "")

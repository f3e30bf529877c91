"""The one mapping from labels as people write them to class names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from kerasenti.datasets.limits import MAX_CLASSES
from kerasenti.support.errors import KerasentiError

POLARITIES = ("very_negative", "negative", "neutral", "positive", "very_positive")
_SPELLINGS = {
    "negative": "neg false bad 差评 差評 负面 負面 负向 負向 消极 消極 负 負 差 贬义 不满意 不好",
    "neutral": "neu 中评 中評 中性 中立 中 一般",
    "positive": "pos true good 好评 好評 正面 正向 积极 積極 正 好 褒义 满意",
}
_WORDS = {name: name for name in POLARITIES} | {
    word: name for name, words in _SPELLINGS.items() for word in words.split()
}
_MISSING = {"", "-", "--", "?", "na", "n/a", "nan", "<na>", "null", "#n/a", "#value!", "#ref!", "#div/0!"}
_NUMBER = re.compile(r"[+-]?\d{1,30}(\.\d+)?(e[+-]?\d\d?)?")
_STARS = re.compile(
    r"(?:star[ _]?)([1-5])|([1-5](?:\.\d)?|[一二两三四五])[ _-]?(?:[颗个]?星级?|分|stars?|/5)"
)
_NUMERALS = {"一": 1, "二": 2, "两": 2, "三": 3, "四": 4, "五": 5}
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


def _key(value: object) -> str:
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    return text.replace("\u2212", "-").strip().rstrip(".。").casefold().removeprefix("__label__")


def _stars(key: str) -> float | None:
    """The count in a rating that says it is one: 4星, 4 stars, ★★★★☆."""
    if match := _STARS.fullmatch(key):
        count = match[1] or match[2]
        return float(_NUMERALS.get(count, count))
    if re.fullmatch("[★⭐]{1,5}☆*", key := key.replace("\ufe0f", "")):
        return len(key.rstrip("☆"))
    return None


def _number(key: str) -> float | None:
    return float(key) if _NUMBER.fullmatch(key) else _stars(key)


def is_missing(value: object) -> bool:
    """Whether a label cell says that there is no label."""
    return _key(value) in _MISSING


def is_polarity_word(value: str) -> bool:
    """Whether this is a word such as "pos" or "差评", or a rating such as "4星"."""
    return _key(value) in _WORDS or _stars(_key(value)) is not None


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a polarity, and so neither a column's name nor a review."""
    return len(cell) < 40 and (_key(cell) in _WORDS or _number(_key(cell)) is not None)


def check_stars(stars: int) -> None:
    """Refuse a number of classes that stars cannot be mapped to."""
    if stars not in _STAR_CLASSES:
        raise KerasentiError(f"--stars is the number of classes made from stars: 2, 3 or 5, not {stars!r}.")


def class_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels: from negative to positive, then any others sorted."""
    distinct = set(labels)
    return [name for name in POLARITIES if name in distinct] + sorted(distinct - set(POLARITIES))


def normalise_labels(values: Sequence[object], stars: int = 2) -> list[str]:
    """Class names: negative, neutral or positive for labels that mean polarity, and the others as they are.

    `stars` is the number of classes that ratings from 1 to 5 become. A second call changes nothing.
    """
    return read_labels(values, stars, "label")[0]


def read_labels(
    values: Sequence[object], stars: int, role: str, classes: Sequence[str] = ()
) -> tuple[list[str], str]:
    """Class names, and a statement of the mapping. `role` is what the header says: see `names.role`.

    `classes` are those of a model that the labels must match.
    """
    check_stars(stars)
    if set(classes) & set(POLARITIES):
        stars = 5 if {"very_negative", "very_positive"} & set(classes) else 3 if "neutral" in classes else 2
    typed = ["" if value is None else str(value) for value in values]
    keys = {text: _key(text) for text, _ in Counter(typed).most_common()}
    if missing := [text for text in keys if is_missing(text)]:
        raise KerasentiError(f"Row {typed.index(missing[0]) + 1} has no label. Label it or leave it out.")

    numbers = {key: number for key in keys.values() if (number := _number(key)) is not None}
    others = [text for text, key in keys.items() if key not in numbers]
    known = {_key(name): name for name in classes}
    plain = {key: f"{numbers[key]:g}" if key in numbers else key for key in keys.values()}
    if known and known.keys() >= set(plain.values()):
        return [known[plain[keys[text]]] for text in typed], ""
    if numbers and not others:
        rating = role == "rating" or any(_stars(key) for key in numbers)
        if "neutral" in classes and 0 in numbers.values() and -1 not in numbers.values():
            raise KerasentiError(
                "For a model with a neutral class, the label 0 could mean negative or neutral. "
                "Write the labels as words."
            )
        if set(numbers.values()) == {1} and not rating and role != "label":
            raise KerasentiError(
                "Every label is 1, which could mean positive or one star. "
                "Head the column 'label' or 'stars', or write the labels as words."
            )
        by_number, note = _read_numbers(set(numbers.values()), stars, rating)
        names = {key: by_number[number] for key, number in numbers.items()}
    else:
        # Spellings that differ only in case or spacing are one class, named by the commonest.
        names = {key: _WORDS.get(key, text.strip()) for text, key in reversed(keys.items())}
        kept = sorted(set(names.values()) - set(POLARITIES))
        note = f"Labels kept as classes of their own: {_some(kept)}." if kept else ""

    if (count := len(set(names.values()))) > MAX_CLASSES:
        raise KerasentiError(
            f"The labels have {count:,} distinct values, and the limit is {MAX_CLASSES} classes. "
            "Name the right column with --label-column, or merge classes."
        )
    if numbers and others:
        raise KerasentiError(
            f"The labels mix numbers ({_some(numbers)}) with words ({_some(others)}). "
            "Write them all one way, or name another column with --label-column."
        )
    return [names[keys[text]] for text in typed], note


def _read_numbers(numbers: set[float], stars: int, rating: bool) -> tuple[dict[float, str], str]:
    shown = _some([f"{number:g}" for number in sorted(numbers)])
    # Without a header that says so, 1, 2, 3 could be any three classes: only a 5 marks them as stars.
    if all(1 <= n <= 5 for n in numbers) and (rating or 5 in numbers or (stars != 2 and numbers != {1})):
        halves = "" if all(n % 1 == 0 for n in numbers) else " Part stars are rounded down."
        note = f"Stars: {_STAR_NOTES[stars]}.{halves}"
        return {n: _STAR_CLASSES[stars][int(n) - 1] for n in numbers}, note
    if numbers <= {-1, 0, 1}:
        names = {-1.0: "negative", 0.0: "neutral" if -1 in numbers else "negative", 1.0: "positive"}
        return names, f"Labels: {', '.join(f'{n:g} is {names[n]}' for n in sorted(numbers))}."
    if rating or any(n % 1 for n in numbers):
        raise KerasentiError(
            f"The labels ({shown}) are neither classes nor stars from 1 to 5. "
            "Convert them, or name another column with --label-column."
        )
    return {n: str(int(n)) for n in numbers}, f"Labels kept as classes of their own: {shown}."


def _some(values: Collection[str]) -> str:
    return ", ".join(value[:30] for value in list(values)[:10]) + (", ..." if len(values) > 10 else "")

"""Labels as annotation tools store them: in lists, in Label Studio's results, or in a column per aspect."""

import json
import re
from collections.abc import Sequence
from typing import Any

from kerasenti.datasets.column_names import role
from kerasenti.datasets.corpus import Corpus, without
from kerasenti.datasets.label_words import is_missing, is_polarity_word, label_key

_NOT_MENTIONED = {"-2", "未提及", "未提到", "not mentioned", "none"}
_ASPECT_NUMBERS = {"-1": "negative", "0": "neutral", "1": "positive"}
_MOST_SPELLINGS = 20
_QUOTED = re.compile(r"""(?<=')[^',]+(?=')""")


def is_label_studio(name: str, cells: Sequence[str]) -> bool:
    """Whether this column holds Label Studio's results."""
    return name in ("annotations", "completions") and any('"result"' in cell for cell in cells)


def labels_in(cell: str) -> set[str]:
    """The labels in a cell. doccano writes a list of them, and Label Studio a list of annotations."""
    if not cell.startswith(("[", "{")):
        return {cell}
    try:
        return set(_labels(json.loads(cell)))
    except ValueError, RecursionError:  # pandas writes a list as ['positive'].
        return set(_QUOTED.findall(cell)) or {cell}


def _labels(value: Any) -> list[str]:
    if isinstance(value, list):
        return [label for item in value for label in _labels(item)]
    if not isinstance(value, dict):
        return [] if value is None else [str(value)]
    if value.get("was_cancelled"):
        return []
    if "rating" in value:
        return [f"{value['rating']} stars"]
    return [label for key in ("result", "value", "choices") for label in _labels(value.get(key))]


def aspect_columns(columns: dict[str, list[str]]) -> list[str]:
    """The columns that each hold one aspect's polarity. Some cells must say "not mentioned".

    Numbers follow the ASAP and AI Challenger corpora: -1, 0 and 1, with -2 for "not mentioned".
    Beside polarity words, an empty cell says it too, if every such column has one.
    """
    numbers, words = {}, {}
    for name, cells in columns.items():
        if role(name) or len(distinct := set(cells)) > _MOST_SPELLINGS:
            continue
        keys = {label_key(cell) for cell in distinct if not is_missing(cell)}
        if keys and keys <= {"-2", *_ASPECT_NUMBERS}:
            numbers[name] = keys
        elif keys and not keys & {"true", "false"} and all(map(is_polarity_word, keys - _NOT_MENTIONED)):
            words[name] = distinct
    if len(numbers) > 1 and any("-2" in keys for keys in numbers.values()):
        return list(numbers)
    stated = any(label_key(cell) in _NOT_MENTIONED for cells in words.values() for cell in cells)
    if len(words) > 1 and (stated or all(any(map(is_missing, cells)) for cells in words.values())):
        return list(words)
    return []


def long_form(corpus: Corpus, aspects: Sequence[str]) -> Corpus:
    """A row for each aspect that a review mentions, with the columns `dimension` and `post`."""
    mentions = [
        [name for name in aspects if _is_mention(corpus.columns[name][row])] for row in range(len(corpus))
    ]
    corpus = without(corpus, ["" if names else "unlabelled" for names in mentions])
    opinions = [(row, name) for row, names in enumerate(filter(None, mentions)) for name in names]
    cells = {name: corpus.columns.pop(name) for name in aspects}
    long = corpus.subset([row for row, _ in opinions])
    long.labels = [
        _ASPECT_NUMBERS.get(label_key(cells[name][row]), cells[name][row]) for row, name in opinions
    ]
    long.columns["dimension"] = [name for _, name in opinions]
    long.columns.setdefault("post", list(map(str, long.rows)))
    long.notes.append(f"Labels: a column for each of {len(aspects)} aspects, read as a row per opinion.")
    return long


def _is_mention(cell: str) -> bool:
    return not is_missing(cell) and label_key(cell) not in _NOT_MENTIONED

"""Labels as annotation tools store them: in lists, in Label Studio's results, or in a column per aspect."""

import json
import re
from collections.abc import Sequence
from typing import Any

from kerasenti.datasets.column_names import role
from kerasenti.datasets.corpus import Corpus, without
from kerasenti.datasets.label_words import is_missing, is_polarity_word, label_key

_NOT_MENTIONED = {"-2", "未提及", "未提到", "not mentioned", "none"}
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
    except (ValueError, RecursionError):  # pandas writes a list as ['positive'].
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
    """The columns that each hold one aspect's polarity, and say "not mentioned" in some rows.

    Numbers must follow the ASAP and AI Challenger corpora: -1, 0 and 1, with -2 for "not mentioned".
    Beside polarity words, an empty cell will do.
    """
    numbers, words, marks = [], [], set()
    for name, cells in columns.items():
        if role(name) or len(distinct := set(cells)) > 20:
            continue
        keys = {label_key(cell) for cell in distinct if not is_missing(cell)}
        if keys and keys <= {"-2", "-1", "0", "1"}:
            numbers.append(name)
            marks |= keys
        elif keys and not keys & {"true", "false"} and all(map(is_polarity_word, keys - _NOT_MENTIONED)):
            words.append(name)
    found = numbers if marks & {"-2", "-1"} and len(numbers) > 1 else words
    return found if len(found) > 1 else []


def long_form(corpus: Corpus, aspects: Sequence[str]) -> Corpus:
    """A row for each aspect that a review mentions, with the columns `dimension` and `post`."""
    mentions = [
        [name for name in aspects if _is_mention(corpus.columns[name][row])] for row in range(len(corpus))
    ]
    corpus = without(corpus, ["" if names else "unlabelled" for names in mentions])
    opinions = [(row, name) for row, names in enumerate(filter(None, mentions)) for name in names]
    cells = {name: corpus.columns.pop(name) for name in aspects}
    long = corpus.subset([row for row, _ in opinions])
    numbers = {"-1": "negative", "0": "neutral", "1": "positive"}
    long.labels = [numbers.get(label_key(cells[name][row]), cells[name][row]) for row, name in opinions]
    long.columns["dimension"] = [name for _, name in opinions]
    long.columns.setdefault("post", list(map(str, long.rows)))
    long.notes.append(f"Labels: a column for each of {len(aspects)} aspects, read as a row per opinion.")
    return long


def _is_mention(cell: str) -> bool:
    return not is_missing(cell) and label_key(cell) not in _NOT_MENTIONED

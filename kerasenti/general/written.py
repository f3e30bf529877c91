"""The model-written texts: training sentences, and the behaviour suite."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kerasenti import recipes

CLASSES = ("negative", "neutral", "positive")

_SENTENCES = Path(__file__).parent / "sentences"
_SLOT = re.compile(r"\{(\w+)\}")


class Sentence(NamedTuple):
    text: str
    label: str
    kind: str


def behaviour_suite(part: Literal["held_out", "tuning"]) -> list[Sentence]:
    """The sentences of one part of `recipes/behaviour.toml`."""
    return list(_sentences(recipes.load("behaviour")[part]))


def written_reviews() -> list[Sentence]:
    return [*_sentences(_read("reviews")), *_sentences(_read("opinions"))]


def filled_patterns(seed: int) -> list[Sentence]:
    """Sentences drawn from the patterns. Short ones may be drawn more than once."""
    draw = random.Random(seed)
    phrases = {slot: _split(listed) for slot, listed in _read("phrases").items()}
    for opinion in _sentences(_read("opinions")):
        phrases.setdefault(opinion.label, []).append(opinion.text)

    def fill(pattern: str) -> str:
        return "" if pattern == "_" else _SLOT.sub(lambda slot: fill(draw.choice(phrases[slot[1]])), pattern)

    return [
        Sentence(fill(pattern), label, kind)
        for kind, table in _read("patterns").items()
        for label in CLASSES
        if label in table
        for pattern in draw.choices(_split(table[label]), k=table["rows"])
    ]


def _sentences(tables: dict[str, dict[str, str]]) -> Iterator[Sentence]:
    for kind, table in tables.items():
        for label, listed in table.items():
            yield from (Sentence(text.strip(), label, kind) for text in _split(listed))


def _split(listed: str) -> list[str]:
    return re.split(r"[|\n]", listed.strip())


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_SENTENCES / f"{name}.toml").read_text(encoding="utf-8"))

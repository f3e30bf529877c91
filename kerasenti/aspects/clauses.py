"""Splitting a review into clauses, and giving each its dimension."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kerasenti import recipes
from kerasenti.aspects.seeds import Seeds
from kerasenti.text.rules import CONTRAST, is_rule_word

_LISTING = frozenset(recipes.load("rules")["clauses"]["listing"])
FILLER = frozenset(recipes.load("rules")["clauses"]["filler"])
_SENTENCE_ENDS = "。!?;."
_PAUSES = ",:~|"


@dataclass(slots=True)
class Clause:
    """A run of a review's words.

    Attributes:
        sentence: The number of its sentence in the review.
        dimensions: None, one, or several if it lists them, as in 屏幕和电池都很好.
        heading: Whether a colon ends it.
    """

    sentence: int
    words: list[str] = field(default_factory=list)
    dimensions: list[str] = field(default_factory=list)
    heading: bool = False

    @property
    def text(self) -> str:
        return "".join(self.words).strip(" 、")

    @property
    def turns(self) -> bool:
        """Whether it opens with a contrast word."""
        return self.words[0] in CONTRAST


def split_clauses(text: str, seeds: Seeds, rules: bool = True) -> list[Clause]:
    """The review's clauses, in order. Without `rules`, only punctuation and spaces divide them."""
    clauses: list[Clause] = []
    for clause in _runs(seeds.cut(text), seeds, rules):
        if not any(map(str.isalnum, clause.text)):
            continue
        clause.dimensions = _dimensions(clause.words, seeds)
        if rules and clauses and _completes(clause, clauses[-1], seeds):
            clauses[-1].words += [":" if clauses[-1].heading else ",", *clause.words]
            clauses[-1].heading = False
        else:
            clauses.append(clause)
    # Shops' review forms leave headings that the writer did not fill in.
    return [c for c in clauses if not (rules and c.heading and not any(map(seeds.is_opinion, c.words)))]


def _runs(words: list[str], seeds: Seeds, rules: bool) -> Iterator[Clause]:
    """Divide at marks, before a contrast word, and where a judged subject gives way to another."""
    clause, subject, judged = Clause(0), None, False
    for word in words:
        ends = not word.strip(_SENTENCE_ENDS)
        mark = ends or not word.strip(_PAUSES)
        named = seeds.named(word)
        if mark or (rules and (word in CONTRAST or (judged and named and named != subject))):
            clause.heading = word == ":"
            yield clause
            clause, subject, judged = Clause(clause.sentence + ends), None, False
        if not mark and (clause.words or word != " "):
            clause.words.append(word)
            subject = subject or named
            judged = judged or bool(subject and seeds.is_opinion(word))
    yield clause


def _dimensions(words: list[str], seeds: Seeds) -> list[str]:
    """The first dimension named, or all if they are listed.

    Failing that, the one that an opinion word implies, and failing that, the one that a broad word names.
    """
    naming = [(key, seeds.name_in(word) in seeds.broad) for word in words if (key := seeds.named(word))]
    if named := list(dict.fromkeys(key for key, broad in naming if not broad)):
        return named[:1] if _LISTING.isdisjoint(words) else named
    implied = [seeds.implied[word] for word in words if word in seeds.implied]
    return implied[:1] or [key for key, _ in naming[:1]]


def _completes(clause: Clause, last: Clause, seeds: Seeds) -> bool:
    """Whether it fills in a heading, gives the last clause a verdict (电池嘛，太差) or turns it."""
    if (
        clause.sentence != last.sentence
        or not last.dimensions
        or clause.dimensions not in ([], last.dimensions)
    ):
        return False
    if clause.heading:
        return False
    if last.heading:
        return True
    head = next((w for w in clause.words if not (is_rule_word(w) or w in FILLER or w == " ")), "")
    return seeds.is_opinion(head) and (clause.turns or not any(map(seeds.is_opinion, last.words)))

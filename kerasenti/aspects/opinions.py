"""The polarity that a clause's words give it, for one dimension."""

from collections.abc import Sequence

from kerasenti import recipes
from kerasenti.aspects.seeds import AMOUNTS, Seeds
from kerasenti.text import Lexicon
from kerasenti.text.rules import NEGATION, clause_score

_SKIPPED = frozenset([" ", *recipes.load("rules")["clauses"]["skipped"]])
_ALWAYS_COUNTED = NEGATION | frozenset(AMOUNTS)
_AMOUNT_REACH = 6


def opinion(words: Sequence[str], lexicon: Lexicon, seeds: Seeds, rules: bool = True) -> float:
    """The sum of the opinion words' weights: with the clause rules applied unless `rules` is false."""
    if lexicon.keys().isdisjoint(words) and _ALWAYS_COUNTED.isdisjoint(words):
        return 0.0
    words = [word for word in words if word not in _SKIPPED]
    # With nothing after them to negate, 不大 and 不够 are opinions.
    if words and words[-1] in NEGATION and words[-1][0] == "不" and seeds.is_opinion(words[-1][1:]):
        words[-1:] = "不", words[-1][1:]
    weights = [
        _amount_weight(words, place, lexicon, seeds) if word in AMOUNTS else lexicon.get(word, 0.0)
        for place, word in enumerate(words)
    ]
    if not rules:
        return sum(weights)
    if not any(weights):  # A negated less-is-better word is praise: 没有杂音.
        pairs = zip(["", *words], words, strict=False)
        weights = [
            -1.0 if before in NEGATION and seeds.directions.get(word) == -1 else 0.0 for before, word in pairs
        ]
    return clause_score(words, weights)


def _amount_weight(words: Sequence[str], place: int, lexicon: Lexicon, seeds: Seeds) -> float:
    """An amount takes its sign from what it measures, which comes before it (油耗很高) or next (高油耗)."""
    word = words[place]
    nearest_first = [*reversed(words[max(place - _AMOUNT_REACH, 0) : place]), *words[place + 1 : place + 2]]
    measured = next(filter(None, map(seeds.name_in, nearest_first)), "")
    if direction := seeds.directions.get(measured):
        return AMOUNTS[word] * direction
    return lexicon.get(word, 0.0)

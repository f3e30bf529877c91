"""The polarity that a clause's words give it, for one dimension."""

from collections.abc import Sequence

from kerasenti import recipes
from kerasenti.aspects.seeds import AMOUNTS, Seeds
from kerasenti.text import Lexicon
from kerasenti.text.rules import NEGATION, clause_score

_SKIPPED = frozenset([" ", *recipes.load("rules")["clauses"]["skipped"]])
_AMOUNT_REACH = 6


def opinion(words: Sequence[str], lexicon: Lexicon, seeds: Seeds, rules: bool = True) -> float:
    """The sum of the opinion words' weights: under the clause rules, or as they stand."""
    words = [word for word in words if word not in _SKIPPED]
    # With nothing after them to negate, 不大 and 不够 are verdicts.
    if words and words[-1] in NEGATION and words[-1][0] == "不" and seeds.is_opinion(words[-1][1:]):
        words[-1:] = "不", words[-1][1:]
    weights = [_weight(words, place, lexicon, seeds) for place in range(len(words))]
    if not rules:
        return sum(weights)
    if not any(weights):  # What there should be less of is a fault, and to deny it is praise: 没有杂音.
        pairs = zip(["", *words], words, strict=False)
        weights = [-float(before in NEGATION and seeds.directions.get(word) == -1) for before, word in pairs]
    return clause_score(words, weights)


def _weight(words: Sequence[str], place: int, lexicon: Lexicon, seeds: Seeds) -> float:
    """An amount takes its sign from what it measures, which comes before it (油耗很高) or next (高油耗)."""
    word = words[place]
    if word in AMOUNTS:
        nearest_first = [
            *reversed(words[max(place - _AMOUNT_REACH, 0) : place]),
            *words[place + 1 : place + 2],
        ]
        if direction := seeds.directions.get(next(filter(None, map(seeds.name_in, nearest_first)), "")):
            return AMOUNTS[word] * direction
    return lexicon.get(word, 0.0)

"""Negation, degree, contrast and result words, and the score of a text under them."""

from collections.abc import Container, Mapping, Sequence

from kerasenti import recipes

_RULES = recipes.load("rules")
NEGATION = frozenset(_RULES["negation"])
CONTRAST = frozenset(_RULES["contrast"])
RESULT = frozenset(_RULES["clauses"]["result"])
DEGREE = {word: float(factor) for factor, words in _RULES["degree"].items() for word in words}

_PREFIXES = frozenset(_RULES["prefixes"])
_FIXED_PHRASES = frozenset(_RULES["clauses"]["whole"])
_BREAKS = frozenset(",.!?;:。、~") | CONTRAST | {"..."}
_REACH = 2
_WEAKENED = 0.5
_CONCEDED = 0.25
_STRESSED = 2.0


def is_rule_word(word: str) -> bool:
    return word in NEGATION or word in DEGREE or word in CONTRAST


def split_modifier(word: str, opinion_words: Container[str]) -> list[str]:
    """太贵 as 太 and 贵, if 贵 is an opinion word. Any other kind of word gives an empty list."""
    if is_rule_word(word) or word in _FIXED_PHRASES:
        return []
    for end in (1, 2):
        if word[:end] in _PREFIXES and word[end:] in opinion_words:
            return [word[:end], word[end:]]
    return []


def modifiers(words: Sequence[str]) -> list[float]:
    """The factor on each word from the negation and degree words just before it in its clause.

    很 不 好 is strongly negated and 不 很 好 only weakly; two negations cancel.
    """
    factors = []
    factor, reach = 1.0, 0
    for word in words:
        if word in NEGATION:
            factor, reach = -factor, _REACH
            factors.append(1.0)
        elif word in DEGREE:
            factor = -_WEAKENED if factor < 0 else max(factor, DEGREE[word]) if reach else DEGREE[word]
            reach = _REACH
            factors.append(1.0)
        else:
            reach = 0 if word in _BREAKS else reach
            factors.append(factor if reach else 1.0)
            reach = max(reach - 1, 0)
            factor = factor if reach else 1.0
    return factors


def rule_score(words: Sequence[str], lexicon: Mapping[str, float]) -> float:
    """The sum of the lexicon words' weights under their modifiers."""
    pairs = zip(words, modifiers(words), strict=True)
    return sum(lexicon.get(word, 0.0) * factor for word, factor in pairs if not is_rule_word(word))


def clause_score(words: Sequence[str], weights: Sequence[float]) -> float:
    """The sum of a clause's word weights under all four rules.

    An opinion word uses up the negation and degree words before it, so 不 卡 很 好 praises twice. An opinion
    after a contrast word outweighs those before it. An opinion with a result (好 得 不行) counts double, and
    the result's own words do not count.
    """
    total, start, turned = 0.0, 0, False
    for place, (word, weight) in enumerate(zip(words, weights, strict=True)):
        turned = turned or word in CONTRAST
        if weight:
            value = weight * modifiers(words[start : place + 1])[-1]
            total, start, turned = total * (_CONCEDED if turned else 1), place + 1, False
            if start < len(words) and words[start] in RESULT:
                return total + _STRESSED * value
            total += value
    return total

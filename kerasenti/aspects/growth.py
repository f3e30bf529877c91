"""Enlarging each dimension's lexicon with the words that occur beside known opinion words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kerasenti.aspects.clauses import FILLER, Clause
from kerasenti.aspects.opinions import opinion
from kerasenti.aspects.seeds import AMOUNTS, Seeds
from kerasenti.text import Lexicon, induce_lexicon
from kerasenti.text.rules import DEGREE

_ROUNDS = 3
_WEIGHT = 0.5  # Half a seed word's.
_EVIDENCE = 2.0  # Standard errors from neutral.
_MIN_GRADED = 2
_MIN_GRADED_SHARE = 0.1


def grow(reviews: Sequence[Sequence[Clause]], seeds: Seeds) -> dict[str, Lexicon]:
    """The opinion words that each dimension gains. No labels are used, and no seed word is changed.

    A clause is taken to share the polarity of the known opinion words in and beside it, reversed across a
    contrast word. Words that side with one polarity join the lexicon, and count as known in the next round.
    """
    candidates = _gradable(reviews, seeds)
    grown: dict[str, Lexicon] = {key: {} for key in seeds.lexicons if key is not None}
    reviews = [clauses for clauses in reviews if any(clause.dimensions for clause in clauses)]
    lexicons = {key: dict(words) for key, words in seeds.lexicons.items()}
    scores = [[_score(clause, lexicons, seeds) for clause in clauses] for clauses in reviews]
    for _ in range(_ROUNDS):
        documents, signs = defaultdict(list), defaultdict(list)
        for clauses, own in zip(reviews, scores, strict=True):
            for clause, sign in _in_context(clauses, own):
                for key in clause.dimensions:
                    documents[key].append(clause.words)
                    signs[key].append(sign)
        found = [
            (key, word, weight)
            for key in documents
            for word, weight in induce_lexicon(documents[key], signs[key], _EVIDENCE).items()
            if word in candidates and word not in lexicons[key]
        ]
        if not found:
            break
        for key, word, weight in found:
            grown[key][word] = lexicons[key][word] = _WEIGHT if weight > 0 else -_WEIGHT
        new_words = {word for _key, word, _weight in found}
        for clauses, own in zip(reviews, scores, strict=True):
            for place, clause in enumerate(clauses):
                if clause.dimensions and not new_words.isdisjoint(clause.words):
                    own[place] = _score(clause, lexicons, seeds)
    return grown


def _score(clause: Clause, lexicons: dict[str | None, Lexicon], seeds: Seeds) -> float:
    return opinion(clause.words, lexicons[clause.dimensions[0] if clause.dimensions else None], seeds)


def _gradable(reviews: Sequence[Sequence[Clause]], seeds: Seeds) -> set[str]:
    """Words that often follow a degree word, as opinions do and nouns do not."""
    clauses = [clause.words for review in reviews for clause in review]
    uses = Counter(word for words in clauses for word in words)
    graded = Counter(word for words in clauses for before, word in pairwise(words) if before in DEGREE)
    gradable = {
        word
        for word, count in graded.items()
        if count >= max(_MIN_GRADED, _MIN_GRADED_SHARE * uses[word])
        and word.isalpha()
        and not seeds.named(word)
    }
    return (gradable - FILLER) | AMOUNTS.keys()


def _in_context(clauses: Sequence[Clause], own: Sequence[float]) -> Iterator[tuple[Clause, int]]:
    """Each clause with its own polarity, or if it has none, with that of its neighbours in the sentence."""
    beside = [0.0] * len(clauses)
    for place, (first, second) in enumerate(pairwise(clauses)):
        if first.sentence == second.sentence:
            agreement = -1 if second.turns else 1
            beside[place] += agreement * own[place + 1]
            beside[place + 1] += agreement * own[place]
    for clause, inside, outside in zip(clauses, own, beside, strict=True):
        score = inside or outside
        yield clause, (score > 0) - (score < 0)

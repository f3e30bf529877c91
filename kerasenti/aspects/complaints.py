"""What reviews complain of: by dimension, and in the clauses that match no dimension."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import rjieba

from kerasenti import recipes
from kerasenti.aspects.clauses import FILLER, Clause
from kerasenti.aspects.judges import PolarityModel
from kerasenti.aspects.mentions import Mention, prevailing
from kerasenti.aspects.opinions import opinion
from kerasenti.aspects.seeds import Seeds
from kerasenti.text.rules import is_rule_word

_QUOTES = 10
_IDEAL_QUOTE, _LONGEST_QUOTE = 8, 200  # In characters.
_UNMATCHED_WORDS = 15
_MIN_REVIEWS = 2
# By jieba's part of speech, the share of a word's uses that must be unmatched complaints. A noun names a
# subject, which is praised too. A verb or adjective is of use only if it names a fault.
_MIN_SHARE = {"n": 0.3, "nz": 0.3, "vn": 0.3, "a": 0.6, "an": 0.6, "v": 0.7}
_VAGUE = frozenset(recipes.load("vague_words")["words"])


@dataclass(frozen=True)
class Quote:
    """A cleaned clause, and the row of the user's file that it comes from."""

    row: int
    clause: str


@dataclass(frozen=True)
class Complaint:
    """How many reviews complain of a dimension or use a word, with quotations from them."""

    subject: str
    reviews: int
    quotes: list[Quote]
    praise: int = 0


def strongest(mentions: Sequence[Mention], polarity: str, limit: int) -> list[Mention]:
    """The strongest distinct clauses of one polarity.

    Among equals, the most often written come first, and then those nearest to a short sentence's length.
    A long clause is often about several things, and a very short one says too little.
    """
    chosen = [mention for mention in mentions if mention.polarity == polarity]
    counts = Counter(mention.clause for mention in chosen)
    distinct = {mention.clause: mention for mention in reversed(chosen)}.values()

    def rank(each: Mention) -> tuple[float, int, int]:
        return -round(abs(each.score), 1), -counts[each.clause], abs(len(each.clause) - _IDEAL_QUOTE)

    return sorted(distinct, key=rank)[:limit]


def rank_complaints(mentions: Sequence[Mention], rows: Sequence[int]) -> list[Complaint]:
    """Each dimension that is mentioned, by the number of reviews that complain about it."""
    by_dimension: dict[str, list[Mention]] = {mention.dimension: [] for mention in mentions}
    for mention in prevailing(mentions):
        by_dimension[mention.dimension].append(mention)
    complaints = []
    for key, found in by_dimension.items():
        negative, positive = (
            len({mention.review for mention in found if mention.polarity == polarity})
            for polarity in ("negative", "positive")
        )
        quotes = [_quote(rows[each.review], each.clause) for each in strongest(found, "negative", _QUOTES)]
        complaints.append(Complaint(key, negative, quotes, positive))
    return sorted(complaints, key=lambda complaint: (-complaint.reviews, complaint.subject))


def unmatched_complaints(
    model: PolarityModel,
    reviews: Sequence[Sequence[Clause]],
    polarities: Sequence[str],
    seeds: Seeds,
    rows: Sequence[int],
) -> list[Complaint]:
    """The commonest words in the negative clauses that match no dimension: candidates for seed words."""
    unmatched = [
        (n, clause) for n, review in enumerate(reviews) for clause in review if not clause.dimensions
    ]
    uses = Counter(word for review in reviews for clause in review for word in clause.words)
    candidates = {word for word, count in uses.items() if count >= _MIN_REVIEWS and _is_content(word, seeds)}
    negative, undecided = [], []
    for review, clause in unmatched:
        if not candidates.isdisjoint(clause.words):
            score = opinion(clause.words, seeds.lexicons[None], seeds)
            if score < 0:
                negative.append((review, clause))
            elif score == 0 and polarities[review] != "positive":
                undecided.append((review, clause))
    probabilities = model.probabilities([clause.text for _, clause in undecided], "Scoring other clauses")
    negative += [each for each, row in zip(undecided, probabilities, strict=True) if row.argmax() == 0]

    by_word = defaultdict(list)
    for review, clause in negative:
        for word in candidates.intersection(clause.words):
            by_word[word].append((review, clause))
    counts = {word: len({review for review, _ in found}) for word, found in by_word.items()}
    listed = [
        word
        for word, found in by_word.items()
        if counts[word] >= _MIN_REVIEWS and len(found) >= _MIN_SHARE[_part_of_speech(word)] * uses[word]
    ]
    listed.sort(key=lambda word: (-counts[word], word))
    return [
        Complaint(word, counts[word], _examples(by_word[word], rows)) for word in listed[:_UNMATCHED_WORDS]
    ]


def _is_content(word: str, seeds: Seeds) -> bool:
    if len(word) < 2 or word in _VAGUE or word in FILLER or is_rule_word(word) or seeds.is_opinion(word):
        return False
    return word.isalpha() and not word.isascii() and _part_of_speech(word) in _MIN_SHARE


def _part_of_speech(word: str) -> str:
    return rjieba.tag(word)[-1][1]


def _examples(found: Iterable[tuple[int, Clause]], rows: Sequence[int]) -> list[Quote]:
    """The most often written clauses that say more than the word itself."""
    clauses = [(review, clause.text) for review, clause in found if len(clause.words) > 1]
    first = {text: review for review, text in reversed(clauses)}
    return [
        _quote(rows[first[text]], text) for text, _ in Counter(text for _, text in clauses).most_common(3)
    ]


def _quote(row: int, clause: str) -> Quote:
    return Quote(row, clause if len(clause) <= _LONGEST_QUOTE else f"{clause[:_LONGEST_QUOTE]}…")

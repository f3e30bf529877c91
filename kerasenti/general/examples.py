"""Gathers the rows that `general` learns from, and keeps out every text that it is scored on."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer

from kerasenti.datasets import Corpus, load_corpus
from kerasenti.general import written
from kerasenti.text import is_empty
from kerasenti.text.cleaning import clean, mark_pauses
from kerasenti.text.repeats import repeat_key

WRITTEN = "model-written"
COMPLAINTS = "complaint clauses"

_CLAUSE_END = re.compile("[,.。!?;~]")
_LONGEST_CLAUSE = 25
_NEAR_COPY = 0.6  # The cosine similarity of two texts' sets of character bigrams.


class Example(NamedTuple):
    """A training row.

    Attributes:
        draws: How often it is drawn in an epoch, on average. A row with none is only fingerprinted, so that
            `evaluate` does not take such rejected rows for a fair sample of their corpus.
        may_be_neutral: Whether its corpus has no neutral class, so that a neutral text got a polar label.
    """

    text: str
    label: str
    source: str
    draws: float
    may_be_neutral: bool = False


def read_recipe() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("recipe.toml").read_text(encoding="utf-8"))


def gather(recipe: Mapping[str, Any], left_out: Collection[str] = ()) -> list[Example]:
    """The recipe's rows, without any repeat of a test text, of the suite or of a left-out corpus."""
    left_out = [*recipe["reserved"], *left_out]
    corpora = {name: load_corpus(name) for name in (*recipe["corpora"], *left_out)}
    suite = [sentence.text for part in ("held_out", "tuning") for sentence in written.behaviour_suite(part)]
    barred = list(suite)
    from_corpora: list[Example] = []
    for name, corpus in corpora.items():
        if name in left_out:
            barred += corpus.texts
            continue
        if corpus.split:
            barred += corpus.part("test").texts
        from_corpora += _corpus_examples(name, corpus, recipe["corpora"][name])
    barred_keys = set(map(repeat_key, barred))

    def allowed(examples: Iterable[Example]) -> list[Example]:
        return [
            each for each in examples if not is_empty(each.text) and repeat_key(each.text) not in barred_keys
        ]

    reviews = allowed(_without_repeats(from_corpora))
    complaints = _without_repeats(_complaints(reviews, recipe["complaints"]))
    return reviews + allowed(_unlike([*complaints, *_written_examples(recipe)], suite))


def _corpus_examples(name: str, corpus: Corpus, entry: Mapping[str, Any]) -> Iterator[Example]:
    classes = entry.get("labels") or {label: label for label in written.CLASSES}
    is_polar, not_negative = "neutral" not in corpus.labels, entry.get("not_negative")
    parts = corpus.split or ["train"] * len(corpus)
    for text, label, part in zip(corpus.texts, corpus.labels, parts, strict=True):
        if part != "test" and label in classes:
            is_doubtful = label == "negative" and not_negative and re.search(not_negative, text)
            yield Example(text, classes[label], name, 0 if is_doubtful else entry["draws"], is_polar)


def _without_repeats(examples: Iterable[Example]) -> list[Example]:
    """The first of each repeated text, or none if its labels disagree."""
    groups = defaultdict(list)
    for example in examples:
        groups[repeat_key(example.text)].append(example)
    return [group[0] for group in groups.values() if len({each.label for each in group}) == 1]


def _complaints(reviews: Iterable[Example], settings: Mapping[str, Any]) -> Iterator[Example]:
    """Clauses whose wording marks a complaint, whatever their review's label (distant supervision)."""
    pattern = re.compile(settings["pattern"])
    for review in reviews:
        if review.source in settings["corpora"]:
            for clause in _CLAUSE_END.split(clean(mark_pauses(review.text))):
                if len(clause) <= _LONGEST_CLAUSE and pattern.search(clause):
                    yield Example(clause, "negative", COMPLAINTS, settings["draws"], may_be_neutral=True)


def _written_examples(recipe: Mapping[str, Any]) -> Iterator[Example]:
    """These keep their repeats: `repeat_key` ignores emoji, which here decide the class."""
    for sentence in written.filled_patterns(recipe["seed"]):
        yield Example(sentence.text, sentence.label, WRITTEN, recipe["written"]["pattern_draws"])
    for sentence in written.written_reviews():
        yield Example(sentence.text, sentence.label, WRITTEN, recipe["written"]["review_draws"])


def _unlike(examples: Sequence[Example], suite: Sequence[str]) -> list[Example]:
    """The examples that are no near copy of a suite's sentence. One model wrote both, so some are."""
    bigrams = TfidfVectorizer(analyzer="char", ngram_range=(2, 2), binary=True, use_idf=False)
    rows = bigrams.fit_transform([*suite, *(each.text for each in examples)])
    similarities = (rows[len(suite) :] @ rows[: len(suite)].T).max(axis=1).toarray().ravel()
    return [each for each, nearest in zip(examples, similarities, strict=True) if nearest < _NEAR_COPY]

"""A study's rows and folds, which every configuration shares."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.datasets import Corpus, class_order, load_corpus, splits
from kerasenti.datasets.corpus import without, without_repeats
from kerasenti.runtime import inputs
from kerasenti.study.spec.plan import Plan
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import repeat_groups

_CLOUD_WORDS = 150


@dataclass(frozen=True)
class Data:
    corpus: Corpus
    folds: list[splits.Split]
    protocol: str

    @property
    def labels(self) -> dict[str, int]:
        counts = Counter(self.corpus.labels)
        return {name: counts[name] for name in class_order(counts)}

    @cached_property
    def clouds(self) -> list[dict[str, Any]]:
        return _word_counts(self)

    def fold_digests(self) -> list[str]:
        rows = digest(self.corpus.texts, self.corpus.labels)
        return [digest(rows, train.tolist(), test.tolist()) for train, test in self.folds]


def prepare(plan: Plan) -> Data:
    corpus, keep_repeats = plan.corpus, plan.keep_repeats or plan.leaky
    if not isinstance(corpus, Corpus):
        reading = {key: getattr(plan, key) for key in ("text_column", "label_column", "encoding", "stars")}
        corpus = load_corpus(
            corpus if isinstance(corpus, str) else Path(corpus), keep_repeats=keep_repeats, **reading
        )
    texts, labels = inputs.labelled(corpus.texts, corpus.labels)
    corpus = replace(corpus, texts=texts, labels=list(map(str, labels)), notes=list(corpus.notes))
    if corpus.split and plan.protocol != "official":
        corpus = replace(corpus, split=None)
        if not keep_repeats and "dimension" not in corpus.columns:
            corpus = without_repeats(corpus)
    corpus = without(corpus, ["short" if len(text) < plan.min_length else "" for text in corpus.texts])
    if not len(corpus):
        raise KerasentiError(f"No review has {plan.min_length} characters. Lower min_length.")
    if plan.sample and plan.sample < len(corpus):
        corpus.notes.append(f"A stratified sample of {plan.sample:,} of the {len(corpus):,} rows is used.")
        corpus = corpus.subset(splits.sample(corpus.labels, plan.sample, plan.seed).tolist())
    classes = inputs.classes(corpus.labels)
    folds, protocol = _folds(plan, corpus)
    labelled = np.array(corpus.labels)
    for train, test in folds:
        if absent := set(classes) - set(labelled[train]):
            raise KerasentiError(
                f"The class {str(absent.pop())!r} has no training rows. Add rows, or remove it."
            )
        if not len(test):
            raise KerasentiError("Too few distinct texts are left to test on. Add rows.")
    return Data(corpus, folds, protocol + ", LEAKY: repeats straddle the splits" * plan.leaky)


def _folds(plan: Plan, corpus: Corpus) -> tuple[list[splits.Split], str]:
    if plan.protocol == "official":
        if not {"train", "test"} <= set(corpus.split or ()):
            raise KerasentiError(
                f"{corpus.name} does not come split into train and test. Use holdout, kfold or 5x2."
            )
        parts = np.array(corpus.split)
        return [(np.flatnonzero(parts == "train"), np.flatnonzero(parts == "test"))], "the official split"
    labels = corpus.labels
    groups = np.arange(len(corpus)) if plan.leaky else repeat_groups(corpus.texts)
    if plan.protocol == "holdout":
        return [splits.holdout(labels, groups, plan.test_share, plan.seed)], f"{plan.test_share:.0%} held out"
    if plan.protocol == "kfold":
        return splits.kfold(labels, groups, plan.folds, plan.seed), f"{plan.folds}-fold cross-validation"
    halves = [split for turn in range(5) for split in splits.kfold(labels, groups, 2, plan.seed + turn)]
    return halves, "5x2 cross-validation"


def _word_counts(data: Data) -> list[dict[str, Any]]:
    """The commonest words overall, and each class's most distinctive, by the rows that hold them.

    Only words of two or more Chinese characters or four or more letters count, less the negation,
    degree and contrast words, which keeps most function words out with no stop list.
    """
    from kerasenti.text import Tokenizer
    from kerasenti.text.rules import is_rule_word

    tokenizer, labels = Tokenizer(), data.labels
    counts: dict[str, Counter[str]] = {name: Counter() for name in labels}
    for text, label in zip(data.corpus.texts, data.corpus.labels, strict=True):
        words = (w for w in tokenizer(text) if w.isalpha() and len(w) >= (4 if w.isascii() else 2))
        counts[label].update(dict.fromkeys((word for word in words if not is_rule_word(word)), 1))
    overall = sum(counts.values(), Counter())
    clouds = [{"title": "All reviews", "words": dict(overall.most_common(_CLOUD_WORDS))}]
    for name, own in counts.items():
        share = labels[name] / len(data.corpus)
        excess = Counter({word: round(count - share * overall[word], 1) for word, count in own.items()})
        clouds.append({"title": f"Typical of {name}", "words": dict((+excess).most_common(_CLOUD_WORDS))})
    return clouds

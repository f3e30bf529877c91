"""A study's rows and folds, which every configuration shares."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.datasets import MAX_CLASSES, Classes, Corpus, load_corpus, splits
from kerasenti.datasets.corpus import without, without_repeats
from kerasenti.runtime import inputs
from kerasenti.study.spec.plan import Plan, Selection
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.metrics import positive_class
from kerasenti.text.repeats import repeat_groups

# Corpora by the keys that read them, so that a paper's studies read each one once.
Loaded = dict[str, Corpus]

_CLOUD_WORDS = 150


@dataclass(frozen=True)
class Rows:
    """What a worker needs of the corpus.

    Attributes:
        groups: For each row, a number that it shares with its repeats.
        classes: The labels, most negative first. Stored classes are numbered in this order.
        positive: The class whose F1 is given, or None for the macro average.
    """

    texts: list[str]
    labels: list[str]
    groups: np.ndarray
    classes: list[str]
    positive: int | None

    def take(self, places: np.ndarray) -> tuple[list[str], list[str]]:
        return [self.texts[place] for place in places], [self.labels[place] for place in places]


@dataclass(frozen=True)
class Data:
    """`polarities` are in the order of `rows.classes`, and `protocol` describes the folds in words."""

    corpus: Corpus
    rows: Rows
    polarities: list[int] | None
    folds: list[splits.Split]
    protocol: str

    @property
    def labels(self) -> dict[str, int]:
        counts = Counter(self.corpus.labels)
        return {name: counts[name] for name in self.rows.classes}

    @cached_property
    def clouds(self) -> list[dict[str, Any]]:
        return _word_counts(self)

    @cached_property
    def digest(self) -> str:
        return corpus_digest(self.corpus)

    def fold_digests(self) -> list[str]:
        classes = self.rows.classes, self.polarities
        return [digest(self.digest, classes, train.tolist(), test.tolist()) for train, test in self.folds]


def corpus_digest(corpus: Corpus) -> str:
    return digest(corpus.texts, corpus.labels)


def prepare(plan: Plan, loaded: Loaded | None = None) -> Data:
    """Read the plan's rows and split them. Any fault in them shows here, before training."""
    corpus = select(plan, loaded)
    classes = Classes.of(corpus.labels)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise KerasentiError(
            f"A study needs from 2 to {MAX_CLASSES} classes, but {corpus.name} has {len(classes):,}. "
            "Check label_column."
        )
    if plan.metric == "f1" and len(classes) == 2:
        classes.require_polarities('metric = "f1", which is the F1 of the positive class,')
    known = classes.polarities
    polarities = [known[number] for number in classes.order] if known else None
    names = [classes.values[number] for number in classes.order]
    rows = Rows(corpus.texts, corpus.labels, repeat_groups(corpus.texts), names, positive_class(polarities))
    folds, protocol = _folds(plan, corpus, np.arange(len(corpus)) if plan.leaky else rows.groups)
    labels = np.array(corpus.labels)
    for train, test in folds:
        if absent := set(names) - set(labels[train]):
            raise KerasentiError(
                f"The class {str(absent.pop())!r} has no training rows. Add rows, or remove it."
            )
        if not len(test):
            raise KerasentiError("Too few distinct texts are left to test on. Add rows.")
        if plan.metric == "auc" and len(set(labels[test])) < 2:
            raise KerasentiError("AUC needs test rows of two classes. Add rows, or choose another metric.")
    if plan.leaky:
        protocol += ", LEAKY: repeated texts are in both the training and the test rows"
    return Data(corpus, rows, polarities, folds, protocol)


def select(keys: Selection, loaded: Loaded | None = None) -> Corpus:
    """The rows that a study's keys choose."""
    corpus = _read(keys, {} if loaded is None else loaded)
    texts, labels = inputs.labelled(corpus.texts, corpus.labels)
    corpus = replace(corpus, texts=texts, labels=list(map(str, labels)), notes=list(corpus.notes))
    if corpus.split and keys.protocol != "official":
        corpus = replace(corpus, split=None)
        if not (keys.keep_repeats or keys.leaky) and "dimension" not in corpus.columns:
            corpus = without_repeats(corpus)
    corpus = without(corpus, ["short" if len(text) < keys.min_length else "" for text in corpus.texts])
    if not len(corpus):
        raise KerasentiError(f"No review has {keys.min_length} characters. Lower min_length.")
    if keys.sample and keys.sample < len(corpus):
        corpus.notes.append(f"A stratified sample of {keys.sample:,} of the {len(corpus):,} rows is used.")
        corpus = corpus.subset(splits.sample(corpus.labels, keys.sample, keys.seed).tolist())
    return corpus


def _read(keys: Selection, loaded: Loaded) -> Corpus:
    corpus = keys.corpus
    if isinstance(corpus, Corpus):
        if not keys.labels:
            return corpus
        classes = Classes.of(corpus.labels, keys.labels)
        return replace(corpus, labels=[classes.names[number] for number in classes.numbers(corpus.labels)])
    reading = {
        key: getattr(keys, key) for key in ("text_column", "label_column", "encoding", "stars", "labels")
    }
    reading["keep_repeats"] = keys.keep_repeats or keys.leaky
    key = repr((corpus, reading))
    if key not in loaded:
        loaded[key] = load_corpus(corpus if isinstance(corpus, str) else Path(corpus), **reading)
    return loaded[key]


def _folds(plan: Plan, corpus: Corpus, groups: np.ndarray) -> tuple[list[splits.Split], str]:
    if plan.protocol == "official":
        if not {"train", "test"} <= set(corpus.split or ()):
            raise KerasentiError(
                f"{corpus.name} does not come split into train and test. Use holdout, kfold or 5x2."
            )
        parts = np.array(corpus.split)
        return [(np.flatnonzero(parts == "train"), np.flatnonzero(parts == "test"))], "the official split"
    labels = corpus.labels
    if plan.protocol == "holdout":
        return [splits.holdout(labels, groups, plan.test_share, plan.seed)], f"{plan.test_share:.0%} held out"
    if plan.protocol == "kfold":
        return splits.kfold(labels, groups, plan.folds, plan.seed), f"{plan.folds}-fold cross-validation"
    halves = [split for turn in range(5) for split in splits.kfold(labels, groups, 2, plan.seed + turn)]
    return halves, "5x2 cross-validation"


def _word_counts(data: Data) -> list[dict[str, Any]]:
    """The commonest words overall, and each class's most distinctive, by the rows that hold them.

    Only words of two or more Chinese characters or four or more letters count. Negation, degree and
    contrast words do not. This keeps most function words out, with no stop list.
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

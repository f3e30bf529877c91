"""Measure the model `general`, for docs/general.md.

    python benchmarks/general.py    # the test sets, the behaviour suite and the speed

    python -m kerasenti.general --leave-out cars nlpcc2014 weibo2018 --out checkpoints/left-out
    python benchmarks/general.py checkpoints/left-out --left-out    # whole corpora, and adapting to them

In a left-out corpus, the texts with an odd fingerprint are scored. Settings were chosen on the others, which
also give the labelled rows for adapting.
"""

import argparse
import time

import numpy as np
from snownlp import sentiment as snownlp

from kerasenti import SentimentClassifier, load_corpus
from kerasenti.datasets import Corpus
from kerasenti.general.written import CLASSES, behaviour_suite
from kerasenti.runtime.trained import TrainedModel
from kerasenti.support import progress
from kerasenti.text import is_empty
from kerasenti.text.repeats import is_seen, repeat_hashes
from kerasenti.training.adaptation import adapt
from kerasenti.training.loading import load_model

LEFT_OUT = ("cars", "phones", "nlpcc2014", "weibo2018")
MOST_ROWS = 3000  # SnowNLP scores about 100 a second.
LABELS, DRAWS = 300, 5


def polar_rows(corpus: Corpus) -> Corpus:
    return corpus.subset([row for row, label in enumerate(corpus.labels) if label != "neutral"])


def halves(name: str, snownlp_seen: np.ndarray) -> tuple[Corpus, Corpus]:
    """Distinct texts that SnowNLP was not trained on: some with an even fingerprint, and some with an odd."""
    corpus = load_corpus(name)
    hashes, rows = np.unique(repeat_hashes(corpus.texts), return_index=True)  # In the order of the hashes.
    usable = ~np.isin(hashes, snownlp_seen) & [not is_empty(corpus.texts[row]) for row in rows]
    even, odd = (rows[usable & (hashes % 2 == parity)][:MOST_ROWS].tolist() for parity in (0, 1))
    return corpus.subset(even), corpus.subset(odd)


def accuracy(model: TrainedModel, rows: Corpus) -> float:
    """The likelier of negative and positive is the answer."""
    probabilities = model.ordered_proba(rows.texts)
    return np.mean((probabilities[:, -1] > probabilities[:, 0]) == (np.array(rows.labels) == "positive"))


def predictions(model: TrainedModel, texts: list[str]) -> np.ndarray:
    return np.array(CLASSES)[model.ordered_proba(texts).argmax(axis=1)]


def fewer_errors(ours: float, theirs: float) -> float:
    return 1 - (1 - ours) / (1 - theirs)


def against_snownlp(model: TrainedModel, tests: dict[str, Corpus]) -> None:
    print("corpus        rows  SnowNLP  general  fewer errors  with neutral as an error  fewer errors")
    gains = []
    for name, rows in tests.items():
        if is_seen(rows.texts, model.seen).any():
            raise SystemExit(f"This model was trained on rows of {name}.")
        labels = np.array(rows.labels)
        theirs = np.mean([snownlp.classify(text) > 0.5 for text in rows.texts] == (labels == "positive"))
        ours, strict = accuracy(model, rows), np.mean(predictions(model, rows.texts) == labels)
        gains.append([fewer_errors(ours, theirs), fewer_errors(strict, theirs)])
        print(f"{name:12}{len(rows):6}{theirs:9.1%}{ours:9.1%}{gains[-1][0]:14.0%}", end="")
        print(f"{strict:26.1%}{gains[-1][1]:14.0%}", flush=True)
    print("{:36}{:14.0%}{:40.0%}".format("mean", *np.mean(gains, axis=0)))


def adapting(model: TrainedModel, corpora: dict[str, tuple[Corpus, Corpus]]) -> None:
    print("\ncorpus          svm  general  adapted  fewer errors  least gain on general  --to-label")
    for name, (pool, test) in corpora.items():
        scores = []
        for rows in np.arange(LABELS * DRAWS).reshape(DRAWS, LABELS):
            few = pool.subset(rows.tolist())
            svm = SentimentClassifier("svm").fit(few.texts, few.labels).trained_
            scores.append([accuracy(svm, test), accuracy(adapt(model, few.texts, few.labels), test)])
        ranked = np.sort(model.predict_proba(pool.texts), axis=1)
        uncertain = pool.subset(np.argsort(ranked[:, -1] - ranked[:, -2])[:LABELS].tolist())
        chosen = accuracy(adapt(model, uncertain.texts, uncertain.labels), test)
        (svm_mean, adapted), alone = np.mean(scores, axis=0), accuracy(model, test)
        least = 100 * (min(score for _, score in scores) - alone)
        print(f"{name:12}{svm_mean:7.1%}{alone:9.1%}{adapted:9.1%}", end="")
        print(f"{fewer_errors(adapted, svm_mean):14.0%}{least:+23.1f}{chosen:12.1%}", flush=True)


def behaviour(model: TrainedModel) -> None:
    """Only totals are printed, so that the held-out failures cannot guide any change."""
    for part in ("tuning", "held_out"):
        suite = behaviour_suite(part)
        passed = np.sum(predictions(model, [each.text for each in suite]) == [each.label for each in suite])
        print(f"Behaviour suite, {part}: {passed} of {len(suite)} ({passed / len(suite):.1%})")
    for name in ("ewect", "openrice"):
        test = load_corpus(name).test_part()
        texts = [text for text, label in zip(test.texts, test.labels, strict=True) if label == "neutral"]
        share = np.mean(predictions(model, texts) == "neutral")
        print(f"{name}: {share:.1%} of {len(texts):,} neutral test rows are called neutral")


def speed(model: TrainedModel) -> None:
    texts = load_corpus("online-shopping").texts[::3]
    started = time.process_time()
    model.predict_proba(texts)
    rate, seconds = len(texts) / (time.process_time() - started), []
    for text in texts[::20]:
        started = time.process_time()
        model.predict_proba([text])
        seconds.append(time.process_time() - started)
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    print(f"online-shopping: {rate:,.0f} reviews a CPU second. One: {median:.1f} ms, 99% in {slow:.1f} ms")


def main(checkpoint: str, left_out: bool) -> None:
    model = load_model(checkpoint)
    if left_out:
        snownlp_seen = repeat_hashes(load_corpus("reviews").texts)
        corpora = {name: halves(name, snownlp_seen) for name in LEFT_OUT}
        against_snownlp(model, {name: test for name, (_, test) in corpora.items()})
        adapting(model, corpora)
    else:
        test_sets = {name: polar_rows(load_corpus(name).test_part()) for name in ("eprstmt", "openrice")}
        against_snownlp(model, test_sets)
        behaviour(model)
        speed(model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkpoint", nargs="?", default="general", help="default: the shipped one")
    parser.add_argument("--left-out", action="store_true", help=f"score it on {', '.join(LEFT_OUT)}")
    given = parser.parse_args()
    with progress.silenced():
        main(given.checkpoint, given.left_out)

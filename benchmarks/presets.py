"""Models beside the SVM, on the first folds of five. The presets' settings were chosen on the last two.

python benchmarks/presets.py cars fast snownlp
python benchmarks/presets.py online-shopping fast --folds 1
python benchmarks/presets.py phones fast --sample 400 --folds 5
python benchmarks/presets.py phones fast --negatives 1500
python benchmarks/presets.py books fast --folds 1 --train-rows 3200
"""

import argparse
import time
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.metrics import f1_score

from kerasenti import SentimentClassifier, load_corpus
from kerasenti.datasets import splits
from kerasenti.support import metrics, progress
from kerasenti.text.repeats import repeat_groups


class SnowNlp:
    """As it comes, with no training."""

    def fit(self, texts: Sequence[str], labels: Sequence[Any]) -> Self:
        from snownlp import SnowNLP

        self._reader = SnowNLP
        return self

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        positive = np.array([self._reader(text).sentiments for text in texts])
        return np.stack([1 - positive, positive], axis=1)


def main(arguments: argparse.Namespace) -> None:
    corpus = load_corpus(arguments.corpus)
    corpus = corpus.subset(splits.sample(corpus.labels, arguments.sample or len(corpus), 0).tolist())
    negative = np.random.default_rng(0).permutation(np.flatnonzero(np.array(corpus.labels) == "negative"))
    corpus = corpus.subset(np.setdiff1d(range(len(corpus)), negative[arguments.negatives :]).tolist())
    targets = np.unique(corpus.labels, return_inverse=True)[1]
    folds = splits.kfold(corpus.labels, repeat_groups(corpus.texts), 5, 0)[: arguments.folds]
    if arguments.train_rows:
        folds = [
            (train[splits.sample(targets[train], arguments.train_rows, 0)], test) for train, test in folds
        ]
    true, errors = np.concatenate([targets[test] for _, test in folds]), {}
    for name in ["svm", *arguments.models]:
        scores, training = [], 0.0
        for train, test in folds:
            model, started = (
                SnowNlp() if name == "snownlp" else SentimentClassifier(name),
                time.process_time(),
            )
            with progress.silenced():
                model.fit(corpus.subset(train).texts, targets[train])
            training += time.process_time() - started
            scores.append(model.predict_proba(corpus.subset(test).texts))
        probabilities = np.concatenate(scores)
        errors[name] = (probabilities.argmax(axis=1) != true).mean()
        print(
            f"{corpus.name}, {len(true):,} test rows, {name}: {1 - errors[name]:.2%}, "
            f"{1 - errors[name] / errors['svm']:.0%} fewer errors, "
            f"macro-F1 {f1_score(true, probabilities.argmax(axis=1), average='macro'):.2%}, "
            f"ECE {metrics.calibration_error(true, probabilities):.3f}, "
            f"{training / len(folds):.0f} s of CPU to train",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--negatives", type=int, default=10**9, help="Keep only this many negative rows.")
    parser.add_argument("--train-rows", type=int, help="Train on only this many of each fold's rows.")
    parser.add_argument("--folds", type=int, default=3)
    main(parser.parse_args())

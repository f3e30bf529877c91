"""The accuracy of saved `bert-bigru` models, which predict in int8, beside that of the same weights in Keras.

python benchmarks/bert_int8.py cars --rows 1500 --folds 3
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats
from workloads import sample, targets_of

from kerasenti import SentimentClassifier
from kerasenti.datasets import splits
from kerasenti.support import progress
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.loading import load_model


def main(name: str, rows: int, folds: int, checkpoint: Path) -> None:
    corpus = sample(name, rows)
    targets = targets_of(corpus)
    exact, rounded = np.empty((2, len(corpus), targets.max() + 1))
    for train, test in splits.kfold(corpus.labels, repeat_groups(corpus.texts), folds, 0):
        model = SentimentClassifier("bert-bigru").fit(corpus.subset(train).texts, targets[train])
        exact[test] = model.predict_proba(corpus.subset(test).texts)
        model.save(checkpoint)
        rounded[test] = load_model(checkpoint).predict_proba(corpus.subset(test).texts)
        scores = [np.mean(each[test].argmax(axis=1) == targets[test]) for each in (exact, rounded)]
        print("A fold: float32 {:.2%}, int8 {:.2%}".format(*scores), flush=True)

    gains = (rounded.argmax(axis=1) == targets).astype(int) - (exact.argmax(axis=1) == targets)
    differences = np.abs(exact - rounded).max(axis=1)
    print(
        f"int8 gains {100 * gains.mean():+.2f} ± {196 * stats.sem(gains):.2f} points (95% interval). "
        f"It mends {(gains > 0).sum()} of {len(corpus):,} predictions, and spoils {(gains < 0).sum()}. "
        f"Probabilities differ by {differences.mean():.4f} on average, and by up to {differences.max():.2f}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--rows", type=int, default=1500)
    parser.add_argument("--folds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, progress.silenced():
        main(given.corpus, given.rows, given.folds, Path(folder) / "checkpoint")

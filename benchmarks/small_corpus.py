"""The default `slcabg` and `bilstm-cnn` beside `svm`, on 3,000 training rows.

python benchmarks/small_corpus.py [CORPUS ...]
"""

import sys

import numpy as np

from kerasenti import SentimentClassifier, load_corpus
from kerasenti.support import progress

# The defaults were tuned on cars and coae2014, and not on these.
CORPORA = ("online-shopping", "weibo2018", "nlpcc2014")
TRAINING_ROWS, TEST_ROWS = 3000, 6000


def main() -> None:
    for name in sys.argv[1:] or CORPORA:
        corpus = load_corpus(name).training_part()
        order = np.random.default_rng(0).permutation(len(corpus))
        train, test = order[:TRAINING_ROWS], order[TRAINING_ROWS : TRAINING_ROWS + TEST_ROWS]
        texts, labels = np.array(corpus.texts, object), np.array(corpus.labels)
        for model in ("svm", "slcabg", "bilstm-cnn"):
            with progress.silenced():
                fitted = SentimentClassifier(model).fit(texts[train], labels[train])
            print(f"{name}, {model}: {fitted.score(texts[test], labels[test]):.2%}", flush=True)


if __name__ == "__main__":
    main()

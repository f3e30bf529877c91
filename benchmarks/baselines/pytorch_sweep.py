"""A sweep of SLCABG as an expert would script it, from text to figures.

It cuts the texts once, with the segmenter that kerasenti uses, and then loops over the folds and the points.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import rjieba
import torch
from sklearn.model_selection import StratifiedKFold

from baselines.pytorch_networks import Slcabg
from baselines.pytorch_training import fused_adam, padded, train

CHINESE = re.compile("[\u4e00-\u9fff]+")


def like_length(lengths: np.ndarray, rows: np.ndarray, size: int) -> list[np.ndarray]:
    order = rows[np.argsort(lengths[rows], kind="stable")]
    return np.split(order, range(size, len(order), size))


def run(
    texts: Sequence[str],
    targets: np.ndarray,
    lexicon: dict[str, float],
    stopwords: set[str],
    points: Sequence[tuple[int, float]],
    out: Path,
) -> float:
    """The mean accuracy after one epoch, over 3 folds of each `(vocab_size, dropout)` point."""
    jieba, rng = rjieba.Jieba(), np.random.default_rng(0)
    for word in lexicon:
        jieba.add_word(word, None, None)
    documents = [
        [word for word in jieba.cut(text) if word not in stopwords and CHINESE.fullmatch(word)]
        for text in texts
    ]
    torch.manual_seed(0)
    scores = np.zeros((3, len(points)))
    for fold, (fit, test) in enumerate(
        StratifiedKFold(3, shuffle=True, random_state=0).split(texts, targets)
    ):
        counts = Counter(word for row in fit for word in documents[row])
        limit = round(counts.total() / len(fit))
        for point, (vocab_size, dropout) in enumerate(points):
            ids = {word: number for number, (word, _) in enumerate(counts.most_common(vocab_size), 2)}
            rows = [[ids.get(word, 1) for word in document[:limit]] or [1] for document in documents]
            lengths = np.array([len(row) for row in rows])
            weights = torch.tensor([0.0, 1.0, *(lexicon.get(word, 1.0) for word in ids)])
            network = Slcabg(torch.randn(len(weights), 768) / 10 * weights[:, None], dropout)

            batches = like_length(lengths, rng.permutation(fit), 128)
            rng.shuffle(batches)
            train(network, fused_adam(network), (padded(rows, targets, each) for each in batches))

            network.eval()
            with torch.inference_mode():
                tests = (padded(rows, targets, each) for each in like_length(lengths, test, 256))
                right = sum(int(((network(token_ids) > 0) == true).sum()) for token_ids, true in tests)
            scores[fold, point] = right / len(test)

    for name, values in zip(("vocab_size", "dropout"), zip(*points, strict=True), strict=True):
        _, axes = plt.subplots()
        axes.plot(values, scores.mean(axis=0), "o")
        axes.set(xlabel=name, ylabel="accuracy")
        plt.savefig(out / f"{name}.png")
    return float(scores.mean())

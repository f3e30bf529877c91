"""Lab 6: sweeps, leakage and significance."""

from typing import Any

import numpy as np
from scipy import stats

from kerasenti.backend import keras
from kerasenti.course.checks import models
from kerasenti.course.checks.tools import Random, exercise, expect, normal, require, whole
from kerasenti.layers import WordEmbedding


@exercise(
    "leaked_rows",
    "Compare keys, and not raw texts. A text that repeats only inside the test set has not leaked.",
    "要比较的是键，而不是原文。只在测试集内部重复的文本不算泄漏。",
)
def _leaked_rows(answer: Any, rng: Random) -> None:
    texts = rng.permutation(
        ["房间很好", "wifi太慢", "位置不错", "位置不错但吵", "早餐一般", "ktv很吵"]
    ).tolist()

    def respelt(text: str) -> str:
        return str(rng.choice([text, text + "！", text.upper(), f"{text[:2]} {text[2:]}。"]))

    chosen = rng.integers(0, len(texts), whole(rng, 4, 7))
    train, test = [respelt(text) for text in texts[:3]], [respelt(texts[i]) for i in chosen]
    expect(answer, [train, test], np.flatnonzero(chosen < 3).tolist())


@exercise(
    "choose",
    "The validation scores make the choice. The test scores only report it.",
    "做选择只能看验证集得分；测试集得分只用来报告结果。",
)
def _choose(answer: Any, rng: Random) -> None:
    count = whole(rng, 3, 6)
    validation, test = (rng.permutation(np.arange(80, 95))[:count] / 100 for _ in range(2))
    best = validation.tolist().index(max(validation))
    expect(answer, [validation, test], (best, test[best]))


@exercise(
    "k_folds",
    "Shuffle the rows with the seed, then divide them with np.array_split, which loses no row.",
    "先用给定的种子打乱行号，再用 np.array_split 划分，这样不会丢行。",
    rounds=15,
)
def _k_folds(answer: Any, rng: Random) -> None:
    rows, k, seed = whole(rng, 30, 60), whole(rng, 2, 6), whole(rng, 0, 999)

    def folds_for(seed: int) -> list[list[list[int]]]:
        return [[sorted(map(int, part)) for part in fold] for fold in answer(rows, k, seed)]

    folds, every_row = folds_for(seed), list(range(rows))
    require(
        len(folds) == k, f"With k = {k} there are {len(folds)} folds.", f"k = {k}，却得到 {len(folds)} 折。"
    )
    tests = [test for _, test in folds]
    require(
        sorted(row for test in tests for row in test) == every_row,
        f"With {rows} rows and k = {k}, some row is not tested exactly once.",
        f"共 {rows} 行、k = {k} 时，有的行不是恰好被测试一次。",
    )
    require(
        all(sorted(train + test) == every_row for train, test in folds),
        "A fold must train on all the rows that it does not test, and on no others.",
        "每一折的训练集应当恰好是测试集以外的所有行。",
    )
    sizes = list(map(len, tests))
    require(max(sizes) - min(sizes) <= 1, f"The folds are uneven: {sizes}.", f"各折大小不均：{sizes}。")
    require(folds == folds_for(seed), "The same seed gave different folds.", "种子相同，划分却不同。")
    require(folds != folds_for(seed + 1), "Another seed gave the same folds.", "换了种子，划分却没有变。")


@exercise(
    "corrected_interval",
    "Subtract fold by fold. Use ddof=1, the factor 1/k + 1/(k - 1), and t with k - 1 degrees of freedom.",
    "逐折求差；方差取 ddof=1；系数是 1/k + 1/(k - 1)；t 分布的自由度是 k - 1。",
)
def _corrected_interval(answer: Any, rng: Random) -> None:
    k = whole(rng, 3, 10)
    first, second = rng.normal(88, 2, (2, k)).round(1)
    plain = stats.ttest_rel(first, second).confidence_interval()
    middle, half = (plain.low + plain.high) / 2, (plain.high - plain.low) / 2 * np.sqrt(1 + k / (k - 1))
    expect(answer, [first, second], (middle - half, middle + half))


@exercise(
    "build_pooled",
    "The dense layer comes before the pooling. Its output at the padding is not 0, and must be left out.",
    "全连接层在池化之前；它在填充位置的输出既不能计入平均值，也不能参与取最大值。",
    rounds=2,
)
def _build_pooled(answer: Any, rng: Random) -> None:
    for pooling in ("mean", "max"):
        pool = getattr(np, pooling)
        hidden, embedding = whole(rng, 5, 9), WordEmbedding.from_vectors(normal(rng, 20, 4))
        model = models.built_model(answer(embedding, 2, hidden=hidden, pooling=pooling), rng)
        dense, output = models.layers_of(model, keras.layers.Dense, 2)
        models.require_dense(dense, hidden, "relu")
        ids = models.padded_ids(rng, 20)
        x = np.asarray(dense(embedding(models.tensor(ids))))
        pooled = np.array([pool(review[words], axis=0) for review, words in zip(x, ids > 0, strict=True)])
        models.expect_prediction(model, [ids, ids > 0], output(models.tensor(pooled)))

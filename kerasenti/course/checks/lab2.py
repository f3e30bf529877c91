"""Lab 2: word vectors."""

from itertools import permutations
from typing import Any

import numpy as np
from scipy.spatial import distance

from kerasenti.course.checks.tools import Random, compare, exercise, expect, normal, whole

_WORDS = ["空间", "油耗", "内饰", "很", "大", "高", "满意", "动力"]


@exercise(
    "cosine",
    "Divide the dot product by the lengths of both vectors. np.linalg.norm gives a length.",
    "点积要除以两个向量的长度；长度可用 np.linalg.norm 求出。",
)
def _cosine(answer: Any, rng: Random) -> None:
    a, b = normal(rng, 2, whole(rng, 2, 5)) + 0.05  # Never all zeros.
    expect(answer, [a, b], 1 - distance.cosine(a, b))


@exercise(
    "context_pairs",
    "Look `window` places to each side, and stop at the ends. Skip the centre's position, not its word.",
    "左右各看 window 个位置，到句子两端为止。要跳过的是中心词所在的位置，而不是与它相同的词。",
)
def _context_pairs(answer: Any, rng: Random) -> None:
    tokens, window = rng.choice(_WORDS[:5], whole(rng, 2, 6)).tolist(), whole(rng, 1, 3)
    pairs = [(tokens[i], tokens[j]) for i, j in permutations(range(len(tokens)), 2) if abs(i - j) <= window]
    received = answer(list(tokens), window)
    compare(None if received is None else sorted(map(tuple, received)), sorted(pairs), [tokens, window])


@exercise(
    "nearest",
    "Rank by cosine, the largest first, and leave out the word itself.",
    "按余弦相似度从大到小排序，并去掉这个词本身。",
)
def _nearest(answer: Any, rng: Random) -> None:
    words, count = rng.permutation(_WORDS).tolist(), whole(rng, 1, 4)
    table = rng.normal(size=(len(words), 3)) * rng.uniform(0.2, 5, (len(words), 1))
    row = whole(rng, 0, len(words) - 1)
    ranked = distance.cdist(table[[row]], table, "cosine")[0].argsort()[1:]
    expect(answer, [words[row], words, table, count], [words[i] for i in ranked[:count]])


@exercise(
    "review_vector",
    "Id 0 is padding: leave it out of both the sum and the count. The result is as long as one word vector.",
    "编号 0 是填充，求和与计数时都不能算在内；结果的长度应与一个词向量相同。",
)
def _review_vector(answer: Any, rng: Random) -> None:
    table, words = normal(rng, 5, whole(rng, 2, 3)), rng.integers(1, 5, whole(rng, 1, 5))
    ids = np.pad(words, (0, whole(rng, 0, 3)))
    expect(answer, [ids, table], np.bincount(words, minlength=5) @ table / len(words))

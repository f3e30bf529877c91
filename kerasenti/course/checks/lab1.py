"""Lab 1: text and a baseline."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import precision_recall_fscore_support

from kerasenti.course.checks.tools import Random, exercise, expect, normal, whole

_OPINIONS = ["好", "干净", "满意", "差", "吵"]
_OTHERS = ["房间", "服务", "很"]


@exercise(
    "lexicon_score",
    "A negation reverses only the token directly after it. The first token has nothing before it.",
    "否定词只反转紧跟在它后面的那个词；第一个词前面没有词。",
    rounds=60,
)
def _lexicon_score(answer: Any, rng: Random) -> None:
    lexicon = {word: whole(rng, 1, 3) * sign for word, sign in zip(_OPINIONS, [1, 1, 1, -1, -1], strict=True)}
    negations = ["不", str(rng.choice(["没有", "不太", "不够"]))]
    tokens, score = [], 0
    for word in rng.choice(_OPINIONS + _OTHERS, whole(rng, 1, 5)).tolist():
        negated = rng.random() < 0.4
        tokens += [str(rng.choice(negations)), word] if negated else [word]
        score += lexicon.get(word, 0) * (-1 if negated else 1)
    if rng.random() < 0.5:
        tokens.append("不")  # tokens[i - 1] would read this as coming before the first token.
    expect(answer, [tokens, lexicon, negations], score)


@exercise(
    "bag_of_words",
    "Give one count for each word of the vocabulary, in the vocabulary's order. Ignore other tokens.",
    "按词表的顺序，给出每个词出现的次数；词表之外的词不计。",
)
def _bag_of_words(answer: Any, rng: Random) -> None:
    unknown, *vocabulary = rng.permutation(_OPINIONS + _OTHERS)[: whole(rng, 4, 7)].tolist()
    counts = rng.integers(0, 4, len(vocabulary))
    tokens = rng.permutation([unknown, *np.repeat(vocabulary, counts)]).tolist()
    expect(answer, [tokens, vocabulary], counts)


@exercise(
    "idf",
    "df counts the reviews that contain the word, and not its occurrences. Use the natural logarithm.",
    "df 是包含该词的评论条数，不是该词出现的总次数；对数取自然对数。",
)
def _idf(answer: Any, rng: Random) -> None:
    counts = rng.poisson(1.0, (whole(rng, 3, 6), whole(rng, 2, 5)))
    expect(answer, [counts], TfidfTransformer().fit(counts).idf_)


@exercise(
    "neuron",
    "Compute z = x @ w + b for every row, and then 1 / (1 + exp(-z)). Note the minus sign.",
    "先对每一行求出 z = x @ w + b，再计算 1 / (1 + exp(-z))，注意其中的负号。",
)
def _neuron(answer: Any, rng: Random) -> None:
    features = whole(rng, 2, 4)
    x, w, b = normal(rng, whole(rng, 2, 4), features), normal(rng, features), float(normal(rng))
    expect(answer, [x, w, b], expit(x @ w + b))


@exercise(
    "precision_recall_f1",
    "Precision divides by the reviews predicted as 1, and recall by those that truly are 1. 0 / 0 is 0.",
    "精确率的分母是预测为 1 的条数，召回率的分母是实际为 1 的条数；遇到 0 / 0 时取 0。",
    rounds=40,
)
def _precision_recall_f1(answer: Any, rng: Random) -> None:
    rows = whole(rng, 5, 10)
    true, predicted = rng.integers(0, 2, rows), rng.binomial(1, rng.choice([0, 0.4, 0.7]), rows)
    scores = precision_recall_fscore_support(true, predicted, average="binary", zero_division=0)
    expect(answer, [true, predicted], tuple(scores[:3]))

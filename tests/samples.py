"""Model-written reviews for tests, and settings small enough to train in a second or two."""

import csv
import random

THINGS = ["屏幕", "电池", "房间", "味道", "物流", "客服", "包装", "质量", "价格", "外观"]
OPINIONS = {
    "positive": ["很好", "不错", "很满意", "漂亮", "值得推荐"],
    "negative": ["太差", "糟糕", "很失望", "垃圾", "让人后悔"],
    "neutral": ["一般", "还行", "普通", "凑合"],
}
FILLERS = ["昨天收到", "给家人买的", "用了三天", "第二次来", "朋友介绍", "看了很久", "总的来说", "说实话"]

AWKWARD = ["", "   ", "！！！。。。", "👍👍👍", "龘靐齉", "好", "屏幕很好，" * 2000]

SMALL = {"embedding_dim": 16, "epochs": 5, "batch_size": 16, "learning_rate": 0.01, "validation": 0}


def reviews(counts=None, seed=0):
    """Distinct texts and their labels, sorted by class."""
    rng, rows = random.Random(seed), {}
    for label, count in (counts or {"negative": 60, "positive": 60}).items():
        wanted = len(rows) + count
        while len(rows) < wanted:
            clauses = [rng.choice(THINGS) + rng.choice(OPINIONS[label]) for _ in range(rng.randint(1, 2))]
            rows["，".join(rng.sample(FILLERS, rng.randint(0, 2)) + clauses)] = label
    return list(rows), list(rows.values())


def write_csv(path, texts, labels, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([("label", "review"), *zip(labels, texts, strict=True)])
    return path

"""The baselines: the same networks as one would first write them, with default settings.

Each job runs in its own process, and prints its figures as JSON. `speed.py` calls them.
"""

import json
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

BATCH = 128


def build(name: str, vectors: np.ndarray, length: int, trainable: bool, dropout: float | None = None) -> Any:
    """Any of the word networks, from stock layers with no mask. SLCABG has `window` pooling."""
    import keras
    from keras import layers

    dropout = dropout or (0.5 if "cnn" in name else 0.4)

    def convolve(x: Any) -> Any:
        widths = [layers.Conv1D(128, width, padding="same", activation="relu")(x) for width in (3, 4, 5)]
        return layers.Concatenate()(widths)

    def recur(x: Any, kind: str, sequences: bool) -> Any:
        cell = {"rnn": layers.SimpleRNN, "gru": layers.GRU, "lstm": layers.LSTM}[kind.removeprefix("bi")]
        layer = cell(128 if "lstm" in kind else 64, return_sequences=sequences)
        return (layers.Bidirectional(layer) if kind.startswith("bi") else layer)(x)

    def attend(x: Any) -> Any:
        scores = layers.Dense(1, use_bias=False)(layers.Dense(128, activation="tanh")(x))
        return keras.ops.sum(layers.Softmax(axis=1)(scores) * x, axis=1)

    ids = keras.Input((length,), dtype="int32")
    x = layers.Embedding(*vectors.shape, weights=[vectors], trainable=trainable)(ids)
    if name == "slcabg":
        x = layers.MaxPooling1D(3, strides=1, padding="same")(convolve(x))
    if name in ("slcabg", "bigru-attention"):
        x = attend(recur(layers.SpatialDropout1D(dropout)(x), "bigru", True))
    elif name.startswith("cnn"):
        x = (layers.GlobalMaxPooling1D() if name == "cnn" else attend)(convolve(x))
    elif name.endswith("-cnn"):
        x = layers.GlobalMaxPooling1D()(convolve(recur(x, name.removesuffix("-cnn"), True)))
        x = layers.Dense(128, activation="relu")(x)
    else:
        x = recur(layers.SpatialDropout1D(dropout)(x), name, False)
    model = keras.Model(ids, layers.Dense(1, activation="sigmoid")(layers.Dropout(dropout)(x)))
    model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
    return model


def padded(documents: list[list[str]], words: list[str], length: int) -> np.ndarray:
    import keras

    ids = {word: number for number, word in enumerate(words, 2)}
    rows = [[ids.get(word, 1) for word in document] for document in documents]
    return keras.utils.pad_sequences(rows, length, truncating="post")


def commonest(documents: list[list[str]], size: int) -> list[str]:
    return [
        word for word, _ in Counter(word for document in documents for word in document).most_common(size)
    ]


def random_vectors(words: list[str], width: int) -> np.ndarray:
    return np.random.default_rng(0).normal(0, 0.1, (len(words) + 2, width)).astype("float32")


def train(data: dict[str, Any], network: str, length: int, width: int, steps: int) -> dict[str, float]:
    """Reviews a second, once compiled. With fixed padding, every step costs the same."""
    words = commonest(data["documents"], 35_000)
    model = build(network, random_vectors(words, width), length, network != "slcabg")
    rows = np.random.default_rng(0).integers(len(data["documents"]), size=steps * BATCH)
    x, y = padded([data["documents"][row] for row in rows], words, length), np.array(data["targets"])[rows]
    model.fit(x[:BATCH], y[:BATCH], batch_size=BATCH, verbose=0)
    started = time.perf_counter()
    model.fit(x, y, batch_size=BATCH, verbose=0)
    return {"rate": len(x) / (time.perf_counter() - started)}


def sweep(data: dict[str, Any], points: list[list[float]], epochs: int, out: str) -> dict[str, float]:
    """From raw text to figures: cut once, then loop over the folds and the (vocab_size, dropout) points."""
    import re

    import jieba
    import matplotlib.pyplot as plt
    from sklearn.model_selection import StratifiedKFold

    for word in data["added_words"]:
        jieba.add_word(word)
    stop, chinese = set(data["stopwords"]), re.compile("[\u4e00-\u9fff]+")
    documents = [
        [w for w in jieba.cut(text) if w not in stop and chinese.fullmatch(w)] for text in data["texts"]
    ]
    y, scores = np.array(data["targets"]), []
    for fit, test in StratifiedKFold(3, shuffle=True, random_state=0).split(y, y):
        length = round(np.mean([len(documents[row]) for row in fit]))
        for size, dropout in points:
            words = commonest([documents[row] for row in fit], int(size))
            model = build("slcabg", random_vectors(words, 768), length, False, dropout)
            x = padded(documents, words, length)
            run = model.fit(x[fit], y[fit], BATCH, epochs, verbose=0, validation_data=(x[test], y[test]))
            scores.append(run.history["val_accuracy"][-1])
    means = np.reshape(scores, (3, -1)).mean(axis=0)
    for column in (0, 1):
        plt.figure()
        plt.plot(np.array(points)[:, column], means, "o")
        plt.savefig(f"{out}-{column}.png")
    return {"accuracy": float(means.mean())}


def accuracy(
    data: dict[str, Any], networks: list[str], length: int, width: int, epochs: int
) -> dict[str, Any]:
    """Test accuracy on the given folds, from the given vectors' starting point: random, and trained."""
    import keras

    y, scores = np.array(data["targets"]), []
    for network, (fit, test) in product(networks, data["folds"]):
        keras.utils.set_random_seed(0)
        words = commonest([data["documents"][row] for row in fit], 35_000)
        vectors, x = random_vectors(words, width), padded(data["documents"], words, length)
        model = build(network, vectors, length, True)
        model.fit(x[fit], y[fit], BATCH, epochs, verbose=0)
        scores.append(model.evaluate(x[test], y[test], BATCH, verbose=0)[1])
    return {"scores": scores}


def bert(data: dict[str, Any], name: str, tuned: int, epochs: int, batch: int) -> dict[str, float]:
    """bert-bigru in PyTorch, with each batch padded to its longest review."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, encoder = (
        AutoTokenizer.from_pretrained(name),
        AutoModel.from_pretrained(name, add_pooling_layer=False),
    )
    encoder.requires_grad_(False).train()
    encoder.encoder.layer[-tuned:].requires_grad_(True)
    gru = torch.nn.GRU(encoder.config.hidden_size, 128, batch_first=True, bidirectional=True)
    attention = torch.nn.Sequential(
        torch.nn.Linear(256, 128), torch.nn.Tanh(), torch.nn.Linear(128, 1, bias=False)
    )
    output = torch.nn.Linear(256, 2)
    head = [weight for part in (gru, attention, output) for weight in part.parameters()]
    optimiser = torch.optim.Adam(
        [{"params": encoder.encoder.layer[-tuned:].parameters(), "lr": 1e-4}, {"params": head}]
    )
    for _ in range(epochs):
        for rows in torch.randperm(len(data["texts"])).split(batch):
            inputs = tokenizer(
                [data["texts"][row] for row in rows], padding=True, truncation=True, return_tensors="pt"
            )
            states = gru(encoder(**inputs).last_hidden_state)[0]
            weights = attention(states).masked_fill(inputs.attention_mask[..., None] == 0, -1e9).softmax(1)
            loss = torch.nn.functional.cross_entropy(
                output((weights * states).sum(1)), torch.tensor(data["targets"])[rows]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return {"loss": loss.item()}


def snownlp(data: dict[str, Any], rows: int) -> dict[str, float]:
    """Reviews a second, once loaded, on a random draw."""
    from snownlp import SnowNLP

    texts = np.random.default_rng(0).choice(np.array(data["texts"], dtype=object), rows)
    started = time.perf_counter()
    scores = [SnowNLP(text).sentiments for text in texts]
    return {"rate": len(scores) / (time.perf_counter() - started)}


def svm(data: dict[str, Any]) -> dict[str, float]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    x = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True).fit_transform(
        data["texts"]
    )
    LinearSVC(C=0.5).fit(x, data["targets"])
    return {"features": x.shape[1]}


if __name__ == "__main__":
    job, file, arguments = sys.argv[1:]
    print(
        json.dumps(
            globals()[job](json.loads(Path(file).read_text(encoding="utf-8")), **json.loads(arguments))
        )
    )

"""Lab 3: a first Keras network."""

from typing import Any

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import log_loss

from kerasenti.backend import keras
from kerasenti.course.checks import models
from kerasenti.course.checks.tools import (
    Random,
    exercise,
    expect,
    normal,
    padding_mask,
    require,
    whole,
)


def _mean_of_words(x: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.array([review[words].mean(axis=0) for review, words in zip(x, mask, strict=True)])


@exercise(
    "cross_entropy",
    "A review with y = 1 costs -ln(p), and one with y = 0 costs -ln(1 - p). Take the mean over the reviews.",
    "y = 1 的评论损失为 -ln(p)，y = 0 的为 -ln(1 - p)；最后对所有评论求平均。",
)
def _cross_entropy(answer: Any, rng: Random) -> None:
    rows = whole(rng, 2, 5)
    y, p = rng.integers(0, 2, rows), rng.uniform(0.05, 0.95, rows).round(2)
    expect(answer, [y, p], log_loss(y, p, labels=[0, 1]))


@exercise(
    "gradient_step",
    "Subtract the gradient, which is a mean over the reviews. Update the bias too, from the same p.",
    "梯度是对各条评论求的平均值，更新时要减去它。偏置也要更新，用的是同一个 p。",
)
def _gradient_step(answer: Any, rng: Random) -> None:
    rows, features = whole(rng, 2, 4), whole(rng, 2, 3)
    x, y, start = normal(rng, rows, features), rng.integers(0, 2, rows), normal(rng, features + 1)
    rate = whole(rng, 1, 9) / 10

    def loss(weights: np.ndarray) -> float:
        return log_loss(y, expit(x @ weights[:-1] + weights[-1]), labels=[0, 1])

    end = start - rate * approx_fprime(start, loss, 1e-7)
    expect(answer, [start[:-1], float(start[-1]), x, y, rate], (end[:-1], end[-1]))


@exercise(
    "MaskedMean",
    "Multiply by the mask, sum over axis 1, and divide by each review's own number of words.",
    "先乘以掩码，再沿第 1 轴求和，最后除以每条评论自己的词数。",
    rounds=5,
)
def _masked_mean(answer: Any, rng: Random) -> None:
    steps, features = whole(rng, 3, 5), whole(rng, 2, 3)
    x, mask = normal(rng, 2, steps, features), padding_mask(rng, 2, steps)
    models.expect_output(answer(), [x, mask], _mean_of_words(x, mask))
    models.require_symbolic(answer(), features)


@exercise(
    "build_network",
    "The order is Embedding, MaskedMean with the mask, Dense with relu, and Dense with one sigmoid unit.",
    "各层依次是：Embedding、带掩码的 MaskedMean、用 relu 的 Dense、只有一个 sigmoid 单元的 Dense。",
    rounds=3,
)
def _build_network(answer: Any, rng: Random) -> None:
    vocab_size, width, hidden = whole(rng, 10, 30), whole(rng, 3, 6), whole(rng, 7, 12)
    model = models.built_model(answer(vocab_size, width, hidden), rng)
    (embedding,) = models.layers_of(model, keras.layers.Embedding, 1)
    first, last = models.layers_of(model, keras.layers.Dense, 2)
    models.require_setting("Embedding", (embedding.input_dim, embedding.output_dim), (vocab_size, width))
    models.require_dense(first, hidden, "relu")
    models.require_dense(last, 1, "sigmoid")
    ids = models.padded_ids(rng, vocab_size)
    mean = _mean_of_words(embedding.get_weights()[0][ids], ids > 0)
    models.expect_prediction(model, [ids], last(first(models.tensor(mean))))


@exercise(
    "train",
    "Compile with Adam, binary_crossentropy and accuracy. Give fit validation_data, and return its result.",
    "compile 时指定 Adam、binary_crossentropy 和 accuracy；fit 时传入 validation_data，并返回 fit 的结果。",
    rounds=2,
)
def _train(answer: Any, rng: Random) -> None:
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, activation="sigmoid")])
    x, y = normal(rng, 160, 3), rng.integers(0, 2, 160)
    epochs, rate = whole(rng, 2, 4), whole(rng, 2, 9) / 1000
    result = answer(model, (x[:120], y[:120]), (x[120:], y[120:]), epochs, rate)
    require(isinstance(result, keras.callbacks.History), "Return what fit returns.", "请返回 fit 的返回值。")
    history = result.history
    models.require_setting("history", sorted(history), ["accuracy", "loss", "val_accuracy", "val_loss"])
    models.require_setting("epochs", len(history["loss"]), epochs)
    models.require_setting("optimizer", type(model.optimizer).__name__, "Adam")
    models.require_setting("learning_rate", round(float(np.asarray(model.optimizer.learning_rate)), 6), rate)
    require(
        int(np.asarray(model.optimizer.iterations)) == 2 * epochs,
        "Fit on all the training rows and no others, in batches of 64.",
        "应当用全部训练数据（不含验证数据）训练，批大小为 64。",
    )
    require(
        abs(history["val_loss"][-1] - log_loss(y[120:], np.asarray(model(x[120:])))) < 1e-3,
        "val_loss is not the cross-entropy of the validation rows.",
        "val_loss 不等于验证集上的交叉熵。",
    )

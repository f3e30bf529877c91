"""Lab 4: convolution and k-max pooling."""

from typing import Any

import numpy as np
from scipy.signal import correlate2d

from kerasenti.backend import keras, ops
from kerasenti.course.checks import models
from kerasenti.course.checks.tools import Random, exercise, expect, normal, padding_mask, whole
from kerasenti.layers import KMaxPooling


@exercise(
    "convolve",
    "There are words - width + 1 windows. Add the bias to each window's sum, and then apply ReLU.",
    "窗口共有“词数 - 宽度 + 1”个。每个窗口求和后先加偏置，再做 ReLU。",
)
def _convolve(answer: Any, rng: Random) -> None:
    x, kernel = normal(rng, whole(rng, 3, 6), 2), normal(rng, whole(rng, 2, 3), 2)
    bias = float(normal(rng))
    expect(answer, [x, kernel, bias], (correlate2d(x, kernel, "valid")[:, 0] + bias).clip(0))


@exercise(
    "k_max",
    "Keep the values in their original order: sort their positions. Of equal values, keep the earliest.",
    "留下的值要保持原来的先后次序，所以该排序的是位置，不是数值。数值相等时保留靠前的。",
    rounds=80,
)
def _k_max(answer: Any, rng: Random) -> None:
    values, k = rng.integers(-3, 6, whole(rng, 2, 9)).tolist(), whole(rng, 1, 4)
    kept = list(values)
    while len(kept) > k:
        del kept[len(kept) - 1 - kept[::-1].index(min(kept))]
    expect(answer, [values, k], kept)


@exercise(
    "KMax",
    "Make padding very negative first. top_k works on the last axis, and its positions must be sorted.",
    "先把填充位置变成很小的负数。top_k 作用于最后一个轴，它给出的位置还需要排序。",
    rounds=8,
)
def _k_max_layer(answer: Any, rng: Random) -> None:
    k, steps = whole(rng, 2, 3), whole(rng, 5, 6)
    x = rng.permutation(4 * steps).reshape(2, steps, 2) - 3.0 * steps  # No ties, and mostly negative.
    mask = padding_mask(rng, 2, steps, shortest=k)
    models.expect_output(answer(k), [x, mask], KMaxPooling(k)(models.tensor(x), mask=models.tensor(mask)))
    models.require_symbolic(answer(k), 2, steps)


@exercise(
    "build_cnn",
    "Each Conv1D reads the word vectors. Multiply its output by `keep`, and then take the maximum.",
    "每个 Conv1D 的输入都是词向量；其输出先乘以 keep，再取最大值，最后拼接各路结果。",
    rounds=3,
)
def _build_cnn(answer: Any, rng: Random) -> None:
    vocab_size, width, filters = whole(rng, 10, 30), whole(rng, 3, 6), whole(rng, 4, 8)
    widths = sorted(rng.permutation([2, 3, 4, 5])[: whole(rng, 2, 3)].tolist())
    model = models.built_model(answer(vocab_size, width, widths, filters), rng)
    (embedding,) = models.layers_of(model, keras.layers.Embedding, 1)
    convolutions = models.layers_of(model, keras.layers.Conv1D, len(widths))
    convolutions.sort(key=lambda layer: layer.kernel_size)
    (dropout,) = models.layers_of(model, keras.layers.Dropout, 1)
    (output,) = models.layers_of(model, keras.layers.Dense, 1)
    for layer, size in zip(convolutions, widths, strict=True):
        received = tuple(layer.kernel.shape), layer.padding, layer.activation.__name__
        models.require_setting("Conv1D", received, ((size, width, filters), "same", "relu"))
    models.require_setting("Dropout", dropout.rate, 0.5)
    models.require_dense(output, 1, "sigmoid")
    output.kernel.assign(output.kernel * 0.2)  # A saturated sigmoid would hide a difference.

    ids = models.padded_ids(rng, vocab_size)
    keep = models.tensor((ids > 0)[..., None].astype(np.float32))
    x = embedding(models.tensor(ids)) * keep
    pooled = [ops.max(convolution(x) * keep, axis=1) for convolution in convolutions]
    models.expect_prediction(model, [ids], output(ops.concatenate(pooled, axis=-1)))

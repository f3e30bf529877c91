"""Lab 5: recurrence and attention."""

from typing import Any

import numpy as np
from scipy.special import softmax

from kerasenti.backend import keras
from kerasenti.course.checks import models
from kerasenti.course.checks.tools import Random, exercise, expect, normal, padding_mask, whole
from kerasenti.layers import AttentionPooling, KMaxPooling, ParallelConvolution, WordEmbedding


@exercise(
    "gru_step",
    "The reset gate multiplies h before the product with U. The update gate z is the share of the OLD state.",
    "重置门先与 h 相乘，再乘以 U。更新门 z 是保留“旧”状态的比例。",
    rounds=5,
)
def _gru_step(answer: Any, rng: Random) -> None:
    features, units = whole(rng, 2, 3), whole(rng, 2, 3)
    x, h = normal(rng, features), normal(rng, units)
    w, u = normal(rng, 3, features, units), normal(rng, 3, units, units)
    cell = keras.layers.GRUCell(units, use_bias=False, reset_after=False)
    cell.build((1, features))
    cell.set_weights([np.hstack(list(w)), np.hstack(list(u))])
    state, _ = cell(models.tensor(x[None]), [models.tensor(h[None])])
    expect(answer, [x, h, w, u], np.asarray(state)[0])


@exercise(
    "masked_softmax",
    "Padding must get the weight 0, and each row must sum to 1. Subtract each row's maximum before np.exp.",
    "填充位置的权重必须是 0，每一行之和必须是 1。求 np.exp 之前先减去每行的最大值。",
)
def _masked_softmax(answer: Any, rng: Random) -> None:
    steps = whole(rng, 3, 5)
    scores, mask = normal(rng, 2, steps) + rng.choice([0, 0, 1000]), padding_mask(rng, 2, steps)
    with np.errstate(all="ignore"):
        expect(answer, [scores, mask], softmax(np.where(mask, scores, -np.inf), axis=1))


@exercise(
    "Attention",
    "The softmax runs over the steps (axis 1), without padding. The weighted sum is of h itself.",
    "softmax 沿时间步（第 1 轴）计算，且不含填充。加权求和的对象是 h 本身。",
    rounds=4,
)
def _attention(answer: Any, rng: Random) -> None:
    steps, features, units = whole(rng, 3, 5), whole(rng, 2, 3), whole(rng, 2, 4)
    h, mask = normal(rng, 2, steps, features), padding_mask(rng, 2, steps)
    layer, reference = answer(units), AttentionPooling(units)
    layer(models.tensor(h), models.tensor(mask))
    models.randomise(layer, rng)
    reference.build(h.shape)
    reference.set_weights(layer.get_weights())
    models.expect_output(layer, [h, mask], reference(models.tensor(h), mask=models.tensor(mask)))
    models.require_symbolic(layer, features)


@exercise(
    "build_slcabg",
    "Give every layer its mask. After the pooling there are k steps, so the mask becomes mask[:, :k].",
    "每一层都要传入掩码。池化之后只剩 k 步，掩码也要相应地改为 mask[:, :k]。",
    rounds=2,
)
def _build_slcabg(answer: Any, rng: Random) -> None:
    filters, k, units = whole(rng, 2, 4), whole(rng, 4, 5), whole(rng, 3, 6)
    embedding = WordEmbedding.from_vectors(normal(rng, 20, 4), normal(rng, 20))
    model = models.built_model(answer(embedding, filters, k, units), rng)
    (convolution,) = models.layers_of(model, ParallelConvolution, 1)
    (pooling,) = models.layers_of(model, KMaxPooling, 1)
    bigru = models.require_bidirectional(model, keras.layers.GRU, units)
    (dropout,) = models.layers_of(model, keras.layers.Dropout, 1)
    (output,) = models.layers_of(model, keras.layers.Dense, 1)
    received = convolution.widths, convolution.filters, pooling.k, dropout.rate
    models.require_setting("widths, filters, k, dropout", received, ([3, 4, 5], filters, k, 0.4))
    models.require_dense(output, 1, "sigmoid")
    attentions = [layer for layer in model.layers if type(layer).__name__ == "Attention"]
    models.require_setting("Attention: units", [layer.units for layer in attentions], [2 * units])
    attention = AttentionPooling(2 * units)
    attention.build((1, k, 2 * units))
    attention.set_weights(attentions[0].get_weights())

    ids = models.padded_ids(rng, 20)
    ids[-1, 2:] = 0  # Shorter than k, so that there is padding after the pooling too.
    mask = models.tensor(ids > 0)
    x = pooling(convolution(embedding(models.tensor(ids)), mask=mask), mask=mask)
    x = attention(bigru(x, mask=mask[:, :k]), mask=mask[:, :k])
    models.expect_prediction(model, [ids], output(x))

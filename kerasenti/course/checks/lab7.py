"""Lab 7: BERT and product dimensions."""

from typing import Any

import numpy as np

from kerasenti.backend import keras, ops
from kerasenti.course.checks import models
from kerasenti.course.checks.tools import Random, exercise, expect, normal, padding_mask, whole
from kerasenti.layers import AttentionPooling


@exercise(
    "self_attention",
    "Divide Q @ K.T by the square root of a key's length. Each ROW of the weights must sum to 1.",
    "Q @ K.T 要除以键向量维数的平方根；权重矩阵的每一“行”之和应为 1。",
    rounds=8,
)
def _self_attention(answer: Any, rng: Random) -> None:
    tokens, width, size = whole(rng, 2, 4), whole(rng, 4, 5), whole(rng, 2, 3)
    x, projections = normal(rng, tokens, width), normal(rng, 3, width, size) / 2
    q, k, v = (models.tensor((x @ each)[None, :, None]) for each in projections)  # One review, one head.
    expect(answer, [x, *projections], np.asarray(ops.dot_product_attention(q, k, v))[0, :, 0])


@exercise(
    "EncoderBlock",
    "Twice: add the sub-layer's output to its input, then normalise. The attention needs attention_mask.",
    "两个子层都是：输出加上输入，再做层归一化。注意力子层要传入 attention_mask。",
    rounds=3,
)
def _encoder_block(answer: Any, rng: Random) -> None:
    steps, width = whole(rng, 3, 5), 2 * whole(rng, 2, 4)
    states, mask = normal(rng, 2, steps, width), padding_mask(rng, 2, steps)
    block, x = answer(width, 2), models.tensor(states)
    block(x, models.tensor(mask))
    models.randomise(block, rng)
    x = block.first_norm(x + block.attention(x, x, attention_mask=models.tensor(mask[:, None, :])))
    models.expect_output(block, [states, mask], block.second_norm(x + block.contract(block.expand(x))))


@exercise(
    "build_head",
    "Give the mask to the BiGRU and to the attention. The output has one softmax unit for each class.",
    "BiGRU 和注意力层都要传入掩码；输出层每个类别一个单元，激活函数用 softmax。",
    rounds=2,
)
def _build_head(answer: Any, rng: Random) -> None:
    width, units, classes = whole(rng, 3, 6), whole(rng, 3, 6), whole(rng, 3, 5)
    model = models.built_model(answer(width, units, classes), rng)
    bigru = models.require_bidirectional(model, keras.layers.GRU, units)
    (attention,) = models.layers_of(model, AttentionPooling, 1)
    (output,) = models.layers_of(model, keras.layers.Dense, 1)
    models.require_dense(output, classes, "softmax")
    states, mask = normal(rng, 3, 4, width), padding_mask(rng, 3, 4)
    x = attention(bigru(models.tensor(states), mask=models.tensor(mask)), mask=models.tensor(mask))
    models.expect_prediction(model, [states, mask], output(x))


@exercise(
    "dimension_scores",
    "Average P(positive) - P(negative) over each dimension's own mentions. P(neutral) may not be 0.",
    "对每个维度自己的提及求 P(正面) - P(负面) 的平均值。注意 P(中性) 不一定是 0。",
)
def _dimension_scores(answer: Any, rng: Random) -> None:
    names = rng.choice(["screen", "battery", "camera", "price"], whole(rng, 3, 6))
    positive, _, negative = rng.multinomial(10, [0.4, 0.2, 0.4], len(names)).T / 10
    mentions = list(zip(names.tolist(), positive.tolist(), negative.tolist(), strict=True))
    scores = {name: float((positive - negative)[names == name].mean()) for name in names.tolist()}
    expect(answer, [mentions], scores)

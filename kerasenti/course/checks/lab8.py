"""Lab 8: testing a published claim."""

from statistics import harmonic_mean
from typing import Any

from kerasenti.backend import keras, ops
from kerasenti.course.checks import models
from kerasenti.course.checks.tools import Random, exercise, expect, normal, require, whole
from kerasenti.datasets import Corpus
from kerasenti.layers import ParallelConvolution, WordEmbedding
from kerasenti.study.spec.claims import Claim
from kerasenti.study.stats.significance import Difference
from kerasenti.study.stats.verdicts import outcome_of
from kerasenti.study.study import Study

_FACTORS: dict[str, list[Any]] = {"model": ["cnn", "bilstm", "gru"], "dropout": [0.1, 0.3, 0.5]}


@exercise(
    "inconsistent_rows",
    "F1 is the harmonic mean. A printed F1 may be too high or too low, and rounding is not an error.",
    "F1 是调和平均数。表中的 F1 可能偏高，也可能偏低；舍入造成的差别不算错。",
)
def _inconsistent_rows(answer: Any, rng: Random) -> None:
    tolerance, table, wrong = float(rng.choice([0.05, 0.5])), {}, []
    for name in rng.permutation(["knn", "svm", "nb", "cnn"]).tolist():
        precision, recall = rng.uniform(60, 99, 2).round(2).tolist()
        error = float(rng.choice([0, 0.2, -0.2, 3, -3]))
        table[name] = (precision, recall, round(harmonic_mean([precision, recall]) + error, 2))
        if abs(error) > tolerance:
            wrong.append(name)
    expect(answer, [table, tolerance], wrong)


@exercise(
    "build_bilstm_cnn",
    "The BiLSTM comes first and returns every step. It and the convolution both need the mask.",
    "BiLSTM 在前，并且要返回每一步的状态；它和卷积层都要传入掩码。",
    rounds=2,
)
def _build_bilstm_cnn(answer: Any, rng: Random) -> None:
    units, filters = whole(rng, 3, 6), whole(rng, 3, 6)
    embedding = WordEmbedding.from_vectors(normal(rng, 20, 4))
    model = models.built_model(answer(embedding, 2, units=units, filters=filters), rng)
    bilstm = models.require_bidirectional(model, keras.layers.LSTM, units)
    (convolution,) = models.layers_of(model, ParallelConvolution, 1)
    (dropout,) = models.layers_of(model, keras.layers.Dropout, 1)
    hidden, output = models.layers_of(model, keras.layers.Dense, 2)
    received = convolution.widths, convolution.filters, dropout.rate
    models.require_setting("widths, filters, dropout", received, ([3, 4, 5], filters, 0.5))
    models.require_dense(hidden, filters, "relu")
    models.require_dense(output, 1, "sigmoid")
    hidden.bias.assign(ops.abs(hidden.bias) + 1)  # Dead units would hide a difference,
    hidden.kernel.assign(hidden.kernel * 0.2)  # and so would a saturated sigmoid.

    ids = models.padded_ids(rng, 20)
    mask = models.tensor(ids > 0)
    x = convolution(bilstm(embedding(models.tensor(ids)), mask=mask), mask=mask)
    models.expect_prediction(model, [ids, ids > 0], output(hidden(ops.max(x, axis=1))))


@exercise(
    "design",
    "Sweep `factor` over the two values, with the given settings and folds. The claim needs the factor too.",
    "使用传入的 settings 和折数，让 factor 取这两个值；论断中也要写明 factor。",
    rounds=8,
)
def _design(answer: Any, rng: Random) -> None:
    corpus, folds = Corpus("trial", ["很好", "太差"], ["positive", "negative"]), whole(rng, 3, 10)
    settings: dict[str, Any] = {"epochs": whole(rng, 2, 9)}
    factor = str(rng.choice(list(_FACTORS)))
    better, worse = rng.permutation(_FACTORS[factor])[:2].tolist()
    study = answer(corpus, dict(settings), factor, better, worse, folds)
    require(isinstance(study, Study), "Return a Study, and do not run it.", "请返回 Study 对象，不要运行它。")
    require(study.corpus is corpus, "The study must use the given corpus.", "实验应使用传入的语料。")
    models.require_setting("protocol, folds", (study.protocol, study.folds), ("kfold", folds))
    models.require_setting("settings", dict(study.settings), settings)
    sweep = {name: sorted(values) for name, values in study.sweep.items()}
    models.require_setting("sweep", sweep, {factor: sorted([better, worse])})
    claims = [Claim(**claim).by_name() for claim in study.claims]
    received = [(claim.factor, claim.better, claim.worse) for claim in claims]
    models.require_setting("claims: factor, better, worse", received, [(factor, [str(better)], [str(worse)])])


@exercise(
    "verdict",
    "Test the four cases in their order. For `no difference`, both ends must be between -1 and 1.",
    "按顺序判断四种情形。只有区间的两端都在 -1 与 1 之间，才是 no difference。",
    rounds=80,
)
def _verdict(answer: Any, rng: Random) -> None:
    low, high = sorted(
        rng.choice([-4, -2, -0.7, -0.3, 0.3, 0.7, 2, 4], 2, replace=False) + rng.uniform(-0.1, 0.1, 2)
    )
    difference = Difference((low + high) / 200, low / 100, high / 100, p=0, test="")
    expect(answer, [round(float(low), 2), round(float(high), 2)], outcome_of(difference))

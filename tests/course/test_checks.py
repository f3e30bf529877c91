"""Each check accepts right answers, and rejects a constant and the likely mistakes."""

import re

import editions
import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti.course import Lab, checks
from kerasenti.support.errors import KerasentiError

SEEDS = (0, 1)  # The student's, and the marker's.
LAB_OF = {name: lab for lab in checks.LABS for name in checks.exercises(lab)}

# Each is an edit to the solution. labs/lecturer.md describes them.
MISTAKES = [
    ("lexicon_score", "i > 0 and ", ""),
    ("lexicon_score", "i > 0 and tokens[i - 1] in negations", "set(tokens[:i]) & set(negations)"),
    ("bag_of_words", "tokens.count(word)", "int(word in tokens)"),
    ("idf", "(counts > 0)", "counts"),
    ("idf", "np.log", "np.log10"),
    ("neuron", "-(x @ w + b)", "-x @ w + b"),
    ("precision_recall_f1", "tp / (tp + fp), tp / (tp + fn)", "tp / (tp + fn), tp / (tp + fp)"),
    ("precision_recall_f1", "if tp == 0", "if False"),
    ("cosine", "(np.linalg.norm(a) * np.linalg.norm(b))", "np.linalg.norm(a) * np.linalg.norm(b)"),
    ("context_pairs", "i + window + 1", "i + window"),
    ("context_pairs", "j != i", "tokens[j] != centre"),
    ("nearest", "cosine(target, row)", "target @ row"),
    ("nearest", " if other != word", ""),
    ("review_vector", "ids[ids != 0]", "ids"),
    ("cross_entropy", " + (1 - y) * np.log(1 - p)", ""),
    ("cross_entropy", "np.mean", "np.sum"),
    ("gradient_step", " / len(y)", ""),
    ("gradient_step", "b - learning_rate * error.mean()", "b"),
    ("MaskedMean", "ops.sum(x * keep, axis=1) / ops.sum(keep, axis=1)", "ops.mean(x * keep, axis=1)"),
    ("MaskedMean", "ops.sum(x * keep, axis=1)", "np.sum(np.asarray(x * keep), axis=1)"),
    ("build_network", ', activation="relu"', ""),
    ("build_network", "MaskedMean()(x, mask)", "ops.mean(x, axis=1)"),
    ("train", "validation_data=validation", "validation_data=training"),
    ("train", "Adam(learning_rate)", "Adam()"),
    ("convolve", "len(x) - width + 1", "len(x) - width"),
    ("convolve", "np.array(sums) + bias)", "np.array(sums)) + bias"),
    ("k_max", "[values[i] for i in sorted(largest_first[:k])]", "sorted(values)[-3:]"),
    ("k_max", "[values[i] for i in sorted(largest_first[:k])]", "sorted(values)[-k:]"),
    ("k_max", "sorted(largest_first[:k])", "range(len(values)) if values[i] >= min(sorted(values)[-k:])"),
    ("KMax", "ops.sort(positions, axis=-1)", "positions"),
    ("KMax", "-1e9", "0"),
    ("build_cnn", "feature_maps * keep", "feature_maps"),
    ("build_cnn", "ops.max", "ops.mean"),
    ("gru_step", "z * h + (1 - z) * candidate", "(1 - z) * h + z * candidate"),
    ("gru_step", "(r * h) @ U_h", "r * (h @ U_h)"),
    ("masked_softmax", "-np.inf", "0"),
    ("masked_softmax", " - scores.max(axis=1, keepdims=True)", ""),
    ("Attention", "-1e9), axis=1", "-1e9), axis=-1"),
    ("Attention", "ops.where(mask[:, :, None], scores, -1e9)", "scores"),
    ("build_slcabg", "mask = mask[:, :k]", "mask = token_ids[:, :k] >= 0"),
    ("build_slcabg", "Attention(2 * units)", "Attention(units)"),
    ("leaked_rows", "repeat_key(text)", "text"),
    ("choose", "np.argmax(validation_scores)", "np.argmax(test_scores)"),
    ("choose", "test_scores[best]", "validation_scores[best]"),
    ("k_folds", "np.random.default_rng(seed).permutation(n)", "np.arange(n)"),
    ("k_folds", "np.array_split(rows, k)", "rows[: n // k * k].reshape(k, -1)"),
    ("corrected_interval", " + 1 / (k - 1)", ""),
    ("corrected_interval", ", ddof=1", ""),
    ("build_pooled", "(x) * keep", "(x * keep)"),
    ("self_attention", "axis=1", "axis=0"),
    ("self_attention", "K.shape[1]", "x.shape[1]"),
    ("EncoderBlock", "x + self.contract", "self.contract"),
    ("EncoderBlock", ", attention_mask=mask[:, None, :]", ""),
    ("build_head", "(states, mask=mask)", "(states)"),
    ("build_head", '"softmax"', '"sigmoid"'),
    ("dimension_scores", "p_positive - p_negative", "2 * p_positive - 1"),
    ("dimension_scores", "np.mean(values)", "sum(values) / len(mentions)"),
    ("inconsistent_rows", "2 * p * r / (p + r)", "(p + r) / 2"),
    ("inconsistent_rows", "abs(", "("),
    ("build_bilstm_cnn", "True))(x, mask=mask)", "True))(x)"),
    ("build_bilstm_cnn", "keras.layers.LSTM", "keras.layers.GRU"),
    ("design", '"better": better, "worse": worse', '"better": worse, "worse": better'),
    ("design", "settings=settings, ", ""),
    ("verdict", "low > -1 and high < 1", "True"),
    ("verdict", "if low > 0", "if low + high > 0"),
]

OTHER_RIGHT_ANSWERS = [
    (
        "bag_of_words",
        "[tokens.count(word) for word in vocabulary]",
        "np.array([*map(tokens.count, vocabulary)])",
    ),
    ("context_pairs", "return pairs", "return [list(pair) for pair in reversed(pairs)]"),
    ("build_network", "Embedding(vocab_size, width)", "Embedding(vocab_size, width, mask_zero=True)"),
    (
        "k_max",
        "[values[i] for i in sorted(largest_first[:k])]",
        "np.array(values)[sorted(largest_first[:k])]",
    ),
    (
        "build_cnn",
        "ops.max(feature_maps * keep, axis=1)",
        "keras.layers.GlobalMaxPool1D()(feature_maps * keep)",
    ),
    ("masked_softmax", "-np.inf", "-1e9"),
    ("build_slcabg", "True))(x, mask=mask)", "True))(x)"),  # The pooling passes its mask on.
    ("k_folds", "np.array_split(rows, k)", "[rows[fold::k] for fold in range(k)]"),
]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")


@pytest.fixture(autouse=True)
def restored_style():
    """`Lab` sets matplotlib's fonts and colours."""
    with matplotlib.rc_context():
        yield


def answer(name, *edit, edition="solutions"):
    notebook = editions.read(LAB_OF[name], edition)
    if edit:
        editions.change(notebook, *edit, exercise=name)
    return editions.definitions(notebook)[name]


def outcomes(name, given_answer):
    return [checks.exercises(LAB_OF[name])[name].run(given_answer, seed) for seed in SEEDS]


def constant(solution):
    """A layer that gives zeros of the right shape, or a function that repeats its first right result."""
    if isinstance(solution, type):

        class Zeros(solution):
            def call(self, x, mask):
                return 0 * super().call(x, mask)

        return Zeros

    results = []

    def first_result(*arguments, **keywords):
        if not results:
            results.append(solution(*arguments, **keywords))
        return results[0]

    return first_result


@pytest.mark.parametrize("name", LAB_OF)
def test_the_solution_passes(name):
    for outcome in outcomes(name, answer(name)):
        assert outcome.passed, outcome.feedback.en


@pytest.mark.parametrize("name", LAB_OF)
def test_a_constant_fails(name):
    assert not any(outcome.passed for outcome in outcomes(name, constant(answer(name))))


@pytest.mark.parametrize("name", LAB_OF)
def test_an_exercise_as_handed_out_is_not_solved(name):
    assert outcomes(name, answer(name, edition="."))[0].feedback.en == "○ Not solved yet."


@pytest.mark.parametrize(("name", "old", "new"), MISTAKES)
def test_a_likely_mistake_fails_by_its_result_and_not_by_an_error(name, old, new):
    for outcome in outcomes(name, answer(name, old, new)):
        assert not outcome.passed
        assert "raised" not in outcome.feedback.en


@pytest.mark.parametrize(("name", "old", "new"), OTHER_RIGHT_ANSWERS)
def test_another_right_answer_passes(name, old, new):
    for outcome in outcomes(name, answer(name, old, new)):
        assert outcome.passed, outcome.feedback.en


def test_every_exercise_has_a_tested_mistake_that_the_lecturer_is_told_of():
    assert {name for name, _, _ in MISTAKES} == set(LAB_OF)
    for page in ("lecturer.md", "zh/lecturer.md"):
        text = (editions.FOLDER / page).read_text(encoding="utf-8")
        assert set(LAB_OF) <= set(re.findall(r"\| `(\w+)` \|", text))


@given(st.integers(0, 2**32))
def test_k_max_is_told_from_sorting_with_any_seed(seed):
    def k_max(values, k):
        return np.take(values, np.sort(np.argsort(np.negative(values), stable=True)[:k]))

    exercise = checks.exercises(4)["k_max"]
    assert exercise.run(k_max, seed).passed
    assert not exercise.run(lambda values, k: sorted(values)[-k:], seed).passed


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (lambda a, b: 2, ["Input:", "Expected:", "Received: 2", "Hint:"]),
        (lambda a, b: None, ["Is `return` missing?"]),
        (lambda a, b: 1 / 0, ["raised ZeroDivisionError"]),
    ],
)
def test_feedback_says_what_went_wrong(wrong, words, capsys):
    Lab(2).check("cosine", wrong)
    printed = capsys.readouterr().out
    assert all(each in printed for each in words)


def test_a_lab_follows_the_last_check(capsys):
    lab = Lab(2, language="zh")
    lab.check("cosine", answer("cosine"))
    assert lab.solved("cosine")
    lab.check("cosine", np.dot)
    assert not lab.solved("cosine")
    assert "本单元格要用到 cosine" in capsys.readouterr().out


def test_an_unknown_lab_or_exercise_is_named():
    with pytest.raises(KerasentiError, match="no lab 9"):
        Lab(9)
    with pytest.raises(KerasentiError, match="cosine"):
        Lab(2).check("cosin", np.dot)

"""What a check is made of: generated inputs, a comparison, and feedback in two languages."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Random = np.random.Generator
Trial = Callable[[Any, Random], None]

_TOLERANCE = 1e-4
_LONGEST_SHOWN = 400
_TERMINAL_COLOUR = re.compile(r"\x1b\[\d*m")  # Keras puts these in its errors.


class Phrase(NamedTuple):
    """The same words in English and in Chinese."""

    en: str
    zh: str

    def say(self, language: str) -> str:
        return self.zh if language == "zh" else self.en


class FindingError(Exception):
    """What is wrong with a student's work."""

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en)
        self.finding = Phrase(en, zh)


@dataclass(frozen=True)
class Outcome:
    """The result of a check. `lacks_name` is true if the answer used a name that is not defined."""

    passed: bool
    feedback: Phrase
    lacks_name: bool = False


@dataclass(frozen=True)
class Exercise:
    """An answer passes if `trial` raises nothing in any of `rounds` rounds, each with new inputs."""

    name: str
    trial: Trial
    hint: Phrase
    rounds: int

    def run(self, answer: Any, seed: int) -> Outcome:
        rng = np.random.default_rng(seed)
        try:
            for _ in range(self.rounds):
                self.trial(answer, rng)
        except NotImplementedError:
            return Outcome(False, Phrase("○ Not solved yet.", "○ 尚未作答。"))
        except FindingError as error:
            return Outcome(False, self._feedback(error.finding))
        except Exception as error:
            text = f"{type(error).__name__}: {_TERMINAL_COLOUR.sub('', str(error))[:_LONGEST_SHOWN]}"
            finding = Phrase(f"Running your code raised {text}", f"运行你的代码时出错：{text}")
            return Outcome(False, self._feedback(finding), isinstance(error, NameError))
        en, zh = f"✓ Correct on {self.rounds} generated inputs.", f"✓ 正确，通过了 {self.rounds} 组随机输入。"
        return Outcome(True, Phrase(en, zh))

    def _feedback(self, finding: Phrase) -> Phrase:
        return Phrase(
            f"✗ Not yet correct. {finding.en}\nHint: {self.hint.en}",
            f"✗ 还不对。{finding.zh}\n提示：{self.hint.zh}",
        )


def exercise(name: str, en: str, zh: str, rounds: int = 30) -> Callable[[Trial], Exercise]:
    """Makes a trial into the exercise `name`. `en` and `zh` are the hint that follows a wrong answer."""
    return lambda trial: Exercise(name, trial, Phrase(en, zh), rounds)


def require(condition: Any, en: str, zh: str) -> None:
    if not condition:
        raise FindingError(en, zh)


def expect(answer: Callable[..., Any], arguments: Sequence[Any], expected: Any) -> None:
    """Require that `answer(*arguments)` gives `expected`."""
    compare(answer(*deepcopy(arguments)), expected, arguments)


def compare(received: Any, expected: Any, inputs: Sequence[Any]) -> None:
    require(
        received is not None, "The result is None. Is `return` missing?", "结果是 None，是不是漏了 return？"
    )
    if not _same(received, expected):
        given = "\n          ".join(map(_shown, inputs))
        wanted, got = _shown(expected), _shown(received)
        raise FindingError(
            f"\nInput:    {given}\nExpected: {wanted}\nReceived: {got}",
            f"\n输入：    {given}\n正确结果：{wanted}\n你的结果：{got}",
        )


def _same(received: Any, expected: Any) -> bool:
    """Numbers may differ by rounding, and a list, a tuple and an array count as the same."""
    if isinstance(expected, str):
        return isinstance(received, str) and received == expected
    if isinstance(expected, dict):
        same_keys = isinstance(received, dict) and received.keys() == expected.keys()
        return same_keys and all(_same(received[key], value) for key, value in expected.items())
    try:
        if isinstance(expected, list | tuple):
            return len(received) == len(expected) and all(map(_same, received, expected, strict=True))
        numbers = np.asarray(received, dtype=float)
    except TypeError, ValueError:
        return False
    return numbers.shape == np.shape(expected) and np.allclose(numbers, expected, _TOLERANCE, _TOLERANCE)


def _shown(value: Any) -> str:
    if hasattr(value, "shape"):  # An array, or a backend's tensor.
        array = np.asarray(value)
        text = str((array.astype(float).round(4) if array.dtype.kind == "f" else array).tolist())
        text = f"{array.shape} {text}" if array.ndim > 1 else text
    elif isinstance(value, tuple):
        text = f"({', '.join(map(_shown, value))})"
    else:
        text = repr(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def whole(rng: Random, low: int, high: int) -> int:
    """A whole number from `low` to `high`, both included."""
    return int(rng.integers(low, high + 1))


def normal(rng: Random, *shape: int) -> np.ndarray:
    """Random numbers with one decimal place, so that a student can redo the case by hand."""
    return rng.normal(size=shape).round(1)


def padding_mask(rng: Random, reviews: int, steps: int, shortest: int = 1) -> np.ndarray:
    """True at words. The first review is full, and the others are padded."""
    lengths = np.array([steps, *rng.integers(shortest, steps, reviews - 1)])
    return np.arange(steps) < lengths[:, None]

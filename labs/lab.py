"""What the notebooks share: their size, a Chinese font for plots, and the check on an answer."""

import os
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np

from kerasenti import load_corpus
from kerasenti.datasets import Corpus, splits
from kerasenti.report import style

# The tests set this, to run every cell in a short time.
SMALL = bool(os.environ.get("KERASENTI_SMALL_LABS"))

style.chinese_font()
matplotlib.rcParams["font.family"] = ["DejaVu Sans", "Noto Sans CJK SC"]
matplotlib.rcParams["axes.prop_cycle"] = matplotlib.cycler(color=style.COLOURS)


def sample(name: str, rows: int, **reading: Any) -> Corpus:
    """A stratified sample of a corpus."""
    corpus = load_corpus(name, **reading)
    return corpus.subset(splits.sample(corpus.labels, rows // 10 if SMALL else rows, 0).tolist())


def check(answer: Any, expected: Any | Callable[[Any], bool], hint: str) -> None:
    """Say whether `answer` equals `expected`, or passes it if that is a function. None is unsolved."""
    if answer is None:
        print("Not solved yet.")
    elif expected(answer) if callable(expected) else _close(answer, expected):
        print("Correct.")
    else:
        print(f"Not quite. {hint}")


def _close(answer: Any, expected: Any) -> bool:
    return np.shape(answer) == np.shape(expected) and np.allclose(answer, expected, atol=1e-3)

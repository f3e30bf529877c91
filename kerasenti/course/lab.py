"""A notebook's helper: its data, its diagrams and the checks of its exercises."""

import warnings
from typing import Any

from kerasenti.course import checks
from kerasenti.course.checks.tools import Phrase
from kerasenti.datasets import Corpus, load_corpus, splits
from kerasenti.plotting.messages import check_language
from kerasenti.support.errors import unknown


class Lab:
    """One lab of the course. It also gives matplotlib a font with Chinese characters.

    Args:
        number: From 1 to 8.
        language: Of the diagrams and the feedback: "en" or "zh".

    Example:
        >>> lab = Lab(4)
        >>> lab.check("k_max", lambda values, k: sorted(values)[-k:])  # doctest: +ELLIPSIS
        ✗ Not yet correct...
    """

    def __init__(self, number: int, language: str = "en") -> None:
        import matplotlib
        from matplotlib.rcsetup import cycler

        from kerasenti.course.sketching import FONTS
        from kerasenti.plotting import style

        self.number, self.language = number, check_language(language)
        self._exercises = checks.exercises(number)
        self._solved: set[str] = set()
        style.chinese_font()
        matplotlib.rcParams["font.family"] = FONTS
        matplotlib.rcParams["axes.prop_cycle"] = cycler(color=style.COLOURS)
        # Keras warns that a recurrent layer does not pass its mask on. The labs give each layer its own.
        warnings.filterwarnings("ignore", message=r"Layer '\w*' \(of type (GRU|LSTM|Bidirectional)\)")
        warnings.filterwarnings("ignore", message="IProgress not found")  # tqdm would like ipywidgets.

    def sample(self, name: str, rows: int, **reading: Any) -> Corpus:
        """`rows` reviews of a corpus, with its classes in proportion. They are the same for every student."""
        corpus = load_corpus(name, **reading)
        return corpus.subset(splits.sample(corpus.labels, rows, seed=0).tolist())

    def draw(self, name: str) -> None:
        """Show one of the course's diagrams."""
        from matplotlib import pyplot

        from kerasenti.course import diagrams

        diagrams.draw(name, self.language)
        pyplot.show()

    def check(self, name: str, answer: Any) -> None:
        """Try `answer` on generated inputs, and print what is wrong with it."""
        if name not in self._exercises:
            raise unknown("exercise", name, self._exercises)
        outcome = self._exercises[name].run(answer, seed=0)
        if outcome.passed:
            self._solved.add(name)
        else:
            self._solved.discard(name)
        print(outcome.feedback.say(self.language))

    def summary(self) -> None:
        """Print which exercises passed their last check."""
        for name in self._exercises:
            print("✓" if name in self._solved else "○", name)

    def solved(self, *names: str) -> bool:
        """Whether these exercises passed their last check. If not, it says which to solve first."""
        missing = ", ".join(name for name in names if name not in self._solved)
        if missing:
            notice = Phrase(
                f"This cell needs {missing}. Pass the check, then run this cell again.",
                f"本单元格要用到 {missing}。请先通过检查，再回来运行。",
            )
            print(notice.say(self.language))
        return not missing

"""A study's results, as Python users meet them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kerasenti.study.run import store
from kerasenti.study.stats import significance
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support.errors import KerasentiError, unknown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class MissingRunsError(KerasentiError):
    """A comparison needs folds that are not stored yet."""


@dataclass(frozen=True)
class Side:
    """One side of a comparison: a configuration's number, and optionally an epoch of its test curve."""

    number: int
    epoch: int | None = None

    def accuracy(self, run: store.Run) -> float:
        return run.history[self.epoch - 1]["test_accuracy"] if self.epoch else float(run.right.mean())


class Results(StudyScores):
    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from kerasenti.study.report.notebook import results_html

        return results_html(self)

    def plot(self, what: str, ax: "Axes | None" = None) -> "Axes":
        """Draw a swept factor, `accuracy` or `loss` per epoch, or `calibration`. Returns the axes."""
        from kerasenti.study.report.notebook import plot

        return plot(self, what, ax)

    def compare(self, first: str, second: str) -> significance.Difference:
        numbers = dict(self.labelled())
        for label in {first, second} - numbers.keys():
            raise unknown("configuration", label, numbers)
        return self.difference(Side(numbers[first]), Side(numbers[second]))

    def difference(self, first: Side, second: Side | float, alpha: float = 0.05) -> significance.Difference:
        """By the test that suits the protocol. A number as `second` is a quoted accuracy."""
        sides = [side for side in (first, second) if isinstance(side, Side)]
        if not all(self.finished(side.number) for side in sides):
            raise MissingRunsError("Some of the runs have no result.")
        runs = [list(self.runs[side.number].values()) for side in sides]
        if len(runs[0]) == 1:
            if first.epoch:
                raise KerasentiError("Comparing epochs takes several folds.")
            if isinstance(second, Side):
                return significance.mcnemar(runs[0][0].right, runs[1][0].right, alpha)
            return significance.binomial(runs[0][0].right, second, alpha)
        ours, *theirs = (np.array(list(map(s.accuracy, own))) for s, own in zip(sides, runs, strict=True))
        test = significance.five_by_two_f if self.study["protocol"] == "5x2" else significance.corrected_t
        return test(ours - (theirs[0] if theirs else second), len(runs[0][0].rows), alpha)

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """`results.csv` as a DataFrame."""
        import pandas as pd

        header, rows = self.table()
        return pd.DataFrame(rows, columns=header)

"""A study's stored results, and the scores that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kerasenti.settings import shown
from kerasenti.study.run import store
from kerasenti.study.spec.claims import Published, from_table
from kerasenti.study.stats import significance
from kerasenti.study.stats.intervals import Estimate, across_folds, wilson
from kerasenti.support import metrics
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


class Results:
    """`study` is the folder's `study.json`, and `runs[configuration][fold]` is a stored `Run`."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        self.study = store.read_description(self.folder)
        self.configurations: list[dict[str, Any]] = self.study["configurations"]
        self.runs = [
            {
                fold: run
                for fold, key in enumerate(each["runs"], 1)
                if (run := store.read_run(self.folder, key))
            }
            for each in self.configurations
        ]

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from kerasenti.study.report.notebook import results_html

        return results_html(self)

    def plot(self, what: str, ax: "Axes | None" = None) -> "Axes":
        """Draw a swept factor, `accuracy` or `loss` per epoch, or `calibration`. Returns the axes."""
        from kerasenti.study.report.notebook import plot

        return plot(self, what, ax)

    @property
    def unfinished(self) -> int:
        return sum(len(each["runs"]) for each in self.configurations) - sum(map(len, self.runs))

    @property
    def failures(self) -> list[str]:
        return self.study["failures"]

    @property
    def published(self) -> Published:
        return from_table(Published, self.study["published"])

    @property
    def source(self) -> str:
        """The corpus, its size and the protocol."""
        study = self.study
        corpus = study["corpus"] + f" ({study['corpus_note']})" * bool(study["corpus_note"])
        missing = f" UNFINISHED: {self.unfinished} of the runs have no result." * bool(self.unfinished)
        return f"Corpus: {corpus}, {sum(study['labels'].values()):,} rows; {study['protocol_text']}.{missing}"

    @property
    def may_leak(self) -> bool:
        return self.study["protocol"] == "official" or self.study["leaky"]

    def finished(self, number: int) -> bool:
        return len(self.runs[number]) == len(self.configurations[number]["runs"])

    def compare(self, first: str, second: str) -> significance.Difference:
        """One configuration's accuracy less another's, by their labels. It is not corrected for others."""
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

    def pooled(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The true classes and the probabilities of all folds' test rows."""
        runs = self.runs[number].values()
        return np.concatenate([run.true for run in runs]), np.concatenate([r.probabilities for r in runs])

    def by_epoch(self, number: int) -> list[tuple[dict[str, float], ...]]:
        """For each epoch that every fold reached, the folds' records."""
        return list(zip(*(run.history for run in self.runs[number].values()), strict=False))

    def labelled(self) -> list[tuple[str, int]]:
        return [(each["label"], number) for number, each in enumerate(self.configurations)]

    def confusion(self, run: store.Run, unseen_only: bool = False) -> np.ndarray:
        rows = ~run.seen if unseen_only else slice(None)
        return metrics.confusion(
            run.true[rows], run.probabilities[rows].argmax(axis=1), len(self.study["labels"])
        )

    def scores(self, run: store.Run) -> dict[str, float]:
        """Where test rows may occur in training, also the scores without those."""
        scores = metrics.scores(self.confusion(run))
        if self.may_leak and not run.seen.all():
            scores |= {
                f"{name}_unseen": value for name, value in metrics.scores(self.confusion(run, True)).items()
            }
        return scores

    def fold_scores(self, number: int, score: str = "accuracy") -> list[float]:
        return [self.scores(run)[score] for run in self.runs[number].values()]

    def estimate(self, number: int, score: str = "accuracy") -> Estimate:
        """A configuration's score. With a single split, accuracy has Wilson's interval over the rows."""
        values = self.fold_scores(number, score)
        if len(values) == 1 and score == "accuracy":
            return wilson(values[0], len(next(iter(self.runs[number].values())).rows))
        estimate = across_folds(values)
        return Estimate(estimate.mean, max(estimate.low, 0), min(estimate.high, 1))

    def used(self, number: int, setting: str) -> float | None:
        """The mean over folds of the size really used for `vocab_size` or `max_length`."""
        sizes = [run.facts[setting] for run in self.runs[number].values() if setting in run.facts]
        return float(np.mean(sizes)) if sizes else None

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """The header and rows of `results.csv`: one row per configuration and fold."""
        records = [
            (
                {"model": each["model"]}
                | {k: v if type(v) in (int, float) else shown(v) for k, v in each["settings"].items()},
                {"fold": fold, **self.scores(run), "seconds": round(run.seconds, 2)}
                | {f"{name}_used": size for name, size in run.facts.items()},
            )
            for each, runs in zip(self.configurations, self.runs, strict=True)
            for fold, run in runs.items()
        ]
        names = [name for side in (0, 1) for record in records for name in record[side]]
        header = list(dict.fromkeys(["model", *names, "fold", *metrics.SCORES, "seconds"]))
        return header, [[(settings | outcome).get(name) for name in header] for settings, outcome in records]

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """`results.csv` as a DataFrame."""
        import pandas as pd

        header, rows = self.table()
        return pd.DataFrame(rows, columns=header)

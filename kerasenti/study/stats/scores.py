"""A study's stored runs, and the scores that follow from them. Reports are drawn from this alone."""

from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from kerasenti.settings.showing import shown
from kerasenti.study.run import store
from kerasenti.study.run.description import StoredSearch, Trial, winner
from kerasenti.study.spec.claims import Published, from_table
from kerasenti.study.spec.design import VARIANT
from kerasenti.study.stats.intervals import Estimate, across_folds, on_one_split
from kerasenti.support import metrics


class StudyScores:
    """The scores in a study's folder.

    A configuration is named by its number. A `score` is a column of `results.csv`, such as "macro_f1",
    and is the study's `metric` if it is left out. Seeds are averaged within a fold before anything else
    is computed, so they never count as further folds.

    Attributes:
        study: The contents of `study.json`, with the keys of `Description`.
        runs: `runs[configuration][fold, seed]` is a stored `Run`. Folds count from 1.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        self.study = store.read_description(self.folder)
        self.configurations: list[dict[str, Any]] = self.study["configurations"]
        self.classes: list[str] = list(self.study["labels"])
        self.metric: str = self.study["metric"]
        self.seeds: int = self.study["seeds"]
        self.language: str = self.study["language"]
        self.captions: bool = self.study["captions"]
        self.folds: int = len(self.configurations[0]["runs"]) // self.seeds
        self.runs = [self._read_runs(each) for each in self.configurations]
        self._scores: dict[int, dict[str, float]] = {}
        self._estimates: dict[tuple[int, str], Estimate] = {}

    def _read_runs(self, configuration: dict[str, Any]) -> dict[tuple[int, int], store.Run]:
        first_seed, runs = configuration["settings"].get("seed", 0), {}
        for place, key in enumerate(configuration["runs"]):
            fold, repeat = divmod(place, self.seeds)
            run = store.read_run(self.folder, key)
            if run is not None and run.probabilities.shape == (len(run.rows), len(self.classes)):
                runs[fold + 1, first_seed + repeat] = run
        return runs

    # The study as a whole.

    @property
    def unfinished(self) -> int:
        """How many runs have no result."""
        return sum(len(each["runs"]) for each in self.configurations) - sum(map(len, self.runs))

    @property
    def failures(self) -> list[str]:
        return self.study["failures"]

    @property
    def published(self) -> Published:
        return from_table(Published, self.study["published"])

    @property
    def may_leak(self) -> bool:
        return self.study["protocol"] == "official" or self.study["leaky"]

    @cached_property
    def positive(self) -> int | None:
        """The class whose precision, recall and F1 are given. None means macro averages over the classes."""
        return metrics.positive_class(self.study["polarities"])

    @cached_property
    def row_numbers(self) -> np.ndarray | None:
        """`row_numbers[run.rows]` are the test rows' numbers in the user's file. Format 1 has none."""
        return store.read_rows(self.folder, self.study["rows"]) if self.study["rows"] else None

    @property
    def environments(self) -> list[dict[str, Any]]:
        """Each distinct `device`, `precision` and `versions` that the runs were trained with."""
        found = {repr(run.environment): run.environment for runs in self.runs for run in runs.values()}
        return [environment for environment in found.values() if environment]

    def labelled(self) -> list[tuple[str, int]]:
        return [(each["label"], number) for number, each in enumerate(self.configurations)]

    @property
    def best_number(self) -> int | None:
        """The configuration with the highest `metric`. One that lacks runs wins only if all do."""
        numbers = [number for number, runs in enumerate(self.runs) if runs]
        return max(numbers, key=lambda n: (self.finished(n), fmean(self.fold_scores(n))), default=None)

    @property
    def ablations(self) -> dict[str, list[tuple[str, int]]]:
        """For each point of the grid ("" if there is none), `(name, configuration)` of each variant.

        The full model comes first.
        """
        return self.study["curves"].get(VARIANT, {})

    @cached_property
    def search(self) -> StoredSearch | None:
        """A search's trials. Such a study has one configuration, whose runs are the folds' winners."""
        return StoredSearch(**self.study["search"]) if self.study["search"] else None

    @property
    def winners(self) -> list[Trial | None]:
        """Each fold's best trial."""
        return [winner(trials) for trials in self.search.folds] if self.search else []

    # One run.

    def confusion(self, run: store.Run) -> np.ndarray:
        return metrics.confusion(run.true, run.probabilities.argmax(axis=1), len(self.classes))

    def scores(self, run: store.Run) -> dict[str, float]:
        """Where test rows may repeat training rows, there are also scores without those: `NAME_unseen`."""
        if id(run) not in self._scores:
            scores = row_scores(run.true, run.probabilities, self.positive)
            if self.may_leak and not run.seen.all():
                unseen = row_scores(run.true[~run.seen], run.probabilities[~run.seen], self.positive)
                scores |= {f"{name}_unseen": value for name, value in unseen.items()}
            self._scores[id(run)] = scores
        return self._scores[id(run)]

    # One configuration.

    def finished(self, number: int) -> bool:
        return len(self.runs[number]) == len(self.configurations[number]["runs"])

    def by_fold(self, number: int) -> dict[int, list[store.Run]]:
        """Each fold's runs, one for each seed."""
        folds: dict[int, list[store.Run]] = {}
        for (fold, _), run in self.runs[number].items():
            folds.setdefault(fold, []).append(run)
        return folds

    def fold_scores(self, number: int, score: str | None = None) -> list[float]:
        """A score for each fold: the mean over its seeds."""
        return [fmean(self._score(run, score) for run in runs) for runs in self.by_fold(number).values()]

    def seed_scores(self, number: int, score: str | None = None) -> list[float]:
        """A score for each seed: the mean over the folds."""
        seeds: dict[int, list[float]] = {}
        for (_, seed), run in self.runs[number].items():
            seeds.setdefault(seed, []).append(self._score(run, score))
        return [fmean(values) for values in seeds.values()]

    def seed_spread(self, number: int, score: str | None = None) -> float | None:
        """The standard deviation of `seed_scores`, or None with one seed."""
        values = self.seed_scores(number, score)
        return float(np.std(values, ddof=1)) if len(values) > 1 else None

    def estimate(self, number: int, score: str | None = None) -> Estimate:
        """The mean, with Student's interval across folds or, for a single split, one over the test rows."""
        score = score or self.metric
        if (number, score) not in self._estimates:
            values = self.fold_scores(number, score)
            if len(values) == 1 and not score.endswith("_unseen"):
                estimate = on_one_split(list(self.runs[number].values()), score, self.positive)
            else:
                estimate = across_folds(values)
            self._estimates[number, score] = Estimate(
                estimate.mean, max(estimate.low, 0), min(estimate.high, 1)
            )
        return self._estimates[number, score]

    def pooled(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The true classes and the probabilities of all runs' test rows. A row occurs once for each seed."""
        runs = self.runs[number].values()
        return np.concatenate([run.true for run in runs]), np.concatenate([run.probabilities for run in runs])

    def by_epoch(self, number: int) -> list[tuple[dict[str, float], ...]]:
        """For each epoch that every run reached, a record for each fold: the mean over its seeds."""

        def mean(records: tuple[dict[str, float], ...]) -> dict[str, float]:
            return {name: fmean(record[name] for record in records) for name in records[0]}

        folds = [
            [mean(records) for records in zip(*(run.history for run in runs), strict=False)]
            for runs in self.by_fold(number).values()
        ]
        return list(zip(*folds, strict=False))

    def used(self, number: int, setting: str) -> float | None:
        """The mean size really used for `vocab_size` or `max_length`."""
        sizes = [float(run.facts[setting]) for run in self.runs[number].values() if setting in run.facts]
        return fmean(sizes) if sizes else None

    def _score(self, run: store.Run, score: str | None) -> float:
        return self.scores(run).get(score or self.metric, np.nan)

    # The table of all runs.

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """The header and rows of `results.csv`: one row per configuration, fold and seed."""
        records = []
        for configuration, runs in zip(self.configurations, self.runs, strict=True):
            for (fold, seed), run in runs.items():
                settings = {"model": configuration["model"]}
                if self.ablations:
                    settings[VARIANT] = configuration["variant"] or ""
                settings |= self.search.chosen[fold - 1] if self.search else configuration["settings"]
                settings["seed"] = seed
                outcome: dict[str, Any] = {"fold": fold, **self.scores(run), "seconds": round(run.seconds, 2)}
                outcome |= {f"{name}_used": fact for name, fact in run.facts.items()}
                records.append(({name: _cell(value) for name, value in settings.items()}, outcome))
        names = [name for side in (0, 1) for record in records for name in record[side]]
        header = list(dict.fromkeys(["model", *names, "fold", *metrics.SCORES, "seconds"]))
        return header, [[(settings | outcome).get(name) for name in header] for settings, outcome in records]


def row_scores(true: np.ndarray, probabilities: np.ndarray, positive: int | None) -> dict[str, float]:
    """Accuracy, precision, recall, F1, macro-F1 and AUC. The AUC of rows of one class is NaN."""
    matrix = metrics.confusion(true, probabilities.argmax(axis=1), probabilities.shape[1])
    auc = metrics.auc(true, probabilities)
    return metrics.scores(matrix, positive) | {"auc": np.nan if auc is None else auc}


def _cell(value: Any) -> Any:
    return value if type(value) in (int, float) else shown(value)

"""Works out which runs are missing from the store, runs them, and stores each as it finishes."""

import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from pydantic import Field

from kerasenti.settings.declaring import Setting
from kerasenti.settings.showing import shown
from kerasenti.study.run import data, store
from kerasenti.study.run.checks import check_sources
from kerasenti.study.run.description import Trial, winner
from kerasenti.study.run.fold import Outcome, Task, TrialTask, explained
from kerasenti.study.run.keys import Keys
from kerasenti.study.run.search import FoldSearch
from kerasenti.study.spec.configuration import Configuration
from kerasenti.study.spec.plan import Plan
from kerasenti.study.stats import power
from kerasenti.study.stats.scores import row_scores
from kerasenti.support import progress
from kerasenti.support.digests import digest

JOBS = Setting("jobs", Annotated[int, Field(ge=1, le=1024)] | None)


class Runner:
    """Prepares a plan's rows and runs. Nothing is written until `run`.

    Args:
        loaded: Corpora that other studies have read.
        dry: The runs will only be listed, so BERT is not downloaded unless stored runs may depend on it.

    Attributes:
        tasks: `tasks[configuration]` has a run for each seed of fold 1, then of fold 2, and so on.
            A search has one such list, whose configurations are stand-ins until each fold has its winner.
        pending: The tasks that `folder` lacks.
        searches: A search's folds, or none.
    """

    def __init__(
        self, plan: Plan, folder: Path, loaded: data.Loaded | None = None, dry: bool = False
    ) -> None:
        self.plan, self.folder = plan, folder
        self.data = data.prepare(plan, loaded)
        self.design = None if plan.search else plan.design()
        self.space = plan.space() if plan.search else None
        self.searches: list[FoldSearch] = []
        self._failed: dict[str, list[str]] = {}  # For each cause, the runs' labels.
        keys, folds = Keys(with_bert=not dry or (folder / "runs").exists()), self.data.fold_digests()

        if self.design:
            self.configurations, self.labels = self.design.configurations, self.design.labels
            self.tasks = []
            for configuration, label in zip(self.configurations, self.labels, strict=True):
                seeded = [keys.of(configuration.with_seed(repeat)) for repeat in range(plan.seeds)]
                run_keys = [[digest(key, rows, plan.compact) for key in seeded] for rows in folds]
                self.tasks.append(self._tasks(configuration, label, run_keys))
        elif self.space:
            self.configurations = self.space.corners
            self.labels = ["/".join(dict.fromkeys(each.kind.name for each in self.configurations))]
            shapes = {name: each.model_dump() for name, each in self.space.ranges.items()}
            key = digest(list(map(keys.of, self.configurations)), shapes, plan.metric, plan.seed)
            self.searches = [
                FoldSearch(plan, self.space, self.data, fold, digest(key, rows), folder)
                for fold, rows in enumerate(folds, 1)
            ]
            run_keys = [
                [digest(search.key, search.wanted, repeat, plan.compact) for repeat in range(plan.seeds)]
                for search in self.searches
            ]
            self.tasks = [self._tasks(self.configurations[0], self.labels[0], run_keys)]

        # Fold by fold, so that a worker's runs share their word vectors.
        in_order = {task.key: task for tasks in zip(*self.tasks, strict=True) for task in tasks}
        # A search's runs say nothing without the trials that chose them.
        unchosen = {task.key for each in self.searches if not each.trials for task in self._refits(each)}
        self.pending = [
            task for key, task in in_order.items() if key in unchosen or store.read_run(folder, key) is None
        ]

    def _tasks(self, configuration: Configuration, label: str, keys: list[list[str]]) -> list[Task]:
        tasks = []
        for fold, (own, split) in enumerate(zip(keys, self.data.folds, strict=True), 1):
            for repeat, key in enumerate(own):
                seeded = configuration.with_seed(repeat)
                seed = f", seed {seeded.settings['seed']}" if len(own) > 1 else ""
                tasks.append(Task(key, f"{label}, fold {fold}{seed}", seeded, *split))
        return tasks

    def _refits(self, search: FoldSearch) -> list[Task]:
        """The runs that train this fold's winner on all the fold's training rows."""
        seeds = self.plan.seeds
        return self.tasks[0][(search.fold - 1) * seeds : search.fold * seeds]

    @property
    def unfinished_searches(self) -> list[FoldSearch]:
        pending = {task.key for task in self.pending}
        return [each for each in self.searches if any(task.key in pending for task in self._refits(each))]

    @property
    def trained(self) -> list[Configuration]:
        """The configurations. For a search, the one winner that had the highest validation score."""
        if self.space is None:
            return self.configurations
        best = winner([trial for search in self.searches for trial in search.trials])
        return [self.space.of_trial(best.settings)] if best else []

    @property
    def failures(self) -> list[str]:
        """One line for each cause, with the number of runs that it stopped."""
        lines = []
        for cause, labels in self._failed.items():
            which = labels[0] if len(labels) == 1 else f"{len(labels)} runs, such as {min(labels)}"
            lines.append(f"{which}: {cause}")
        return lines

    def listing(self) -> list[tuple[str, int, int, int, str]]:
        """Each run's configuration, fold, training and test rows, and "stored" or "to do"."""
        pending, seeds, listed = {task.key for task in self.pending}, self.plan.seeds, []
        for label, tasks in zip(self.labels, self.tasks, strict=True):
            for place, task in enumerate(tasks):
                name = f"{label}, seed {task.configuration.settings['seed']}" if seeds > 1 else label
                state = "to do" if task.key in pending else "stored"
                listed.append((name, place // seeds + 1, len(task.train), len(task.test), state))
        return listed

    @property
    def detectable_difference(self) -> float:
        """The smallest difference in accuracy that the study is likely to detect, on its longest curve."""
        curves = self.design.curves.values() if self.design else ()
        points = max((len(series) for curve in curves for series in curve.values()), default=2)
        folds = self.data.folds
        return power.detectable_difference(
            self.plan.protocol, len(folds[0][1]), len(folds), points, self.plan.seeds
        )

    def check(self) -> None:
        """Read every file that the missing runs need."""
        needed = self.configurations if self.searches else [task.configuration for task in self.pending]
        if self.pending:
            check_sources(needed, self.data)

    def run(self, jobs: int | None = None, cluster: str | None = None) -> None:
        """A run that fails is added to `failures`, and the others go on."""
        total = sum(map(len, self.tasks))
        if not self.pending:
            progress.say(f"All {total} runs are already stored.")
            return
        searches = self.unfinished_searches
        waiting = deque(
            [task for each in searches for task in self._next(each)] if searches else self.pending
        )
        trials = sum(each.left for each in searches)
        outcomes, where, is_alone = self._start(waiting, jobs, cluster)
        after = f" after up to {trials} trials" if trials else ""
        progress.say(f"{len(self.pending)} of {total} runs to do{after}, {where}.")
        started, steps = time.monotonic(), len(self.pending) + trials
        # A lone worker draws its own bars.
        with closing(outcomes), progress.bar("Study", steps, shown=not is_alone, logged=False) as advance:
            for done, (task, outcome) in enumerate(outcomes, 1):
                if isinstance(task, TrialTask):
                    news = self._record_trial(task, outcome)
                    waiting.extend(self._next(self.searches[task.fold - 1]))
                else:
                    news = self._record_run(task, outcome)
                left = timedelta(seconds=round((time.monotonic() - started) * (steps - done) / done))
                progress.say(f"[{done}/{steps}, {left} left] {task.label}: {news}")
                advance(1)

    def _start(
        self, waiting: deque[Task], jobs: int | None, cluster: str | None
    ) -> tuple[Generator[Outcome], str, bool]:
        """The outcomes to come, where they run, and whether a single local worker runs them."""
        if cluster:
            from kerasenti.study.run.cluster import run_on_cluster

            return run_on_cluster(waiting, self.data.rows, cluster), f"on {cluster}", False
        from kerasenti.study.run import local

        jobs = max(1, min(jobs or local.default_jobs(waiting, self.data.corpus.texts), len(waiting)))
        return local.run_locally(waiting, self.data.rows, jobs), f"{jobs} at a time", jobs == 1

    def _next(self, search: FoldSearch) -> list[Task]:
        """The fold's next trial or, when its search is over, the runs of its winner."""
        if trial := search.next_trial():
            return [trial]
        if (chosen := search.chosen) is None:
            self._fail(f"fold {search.fold}", f"every trial failed. {search.trials[0].failure}")
            return []
        pending = {task.key for task in self.pending}
        return [
            replace(task, configuration=chosen.with_seed(repeat))
            for repeat, task in enumerate(self._refits(search))
            if task.key in pending
        ]

    def _fail(self, label: str, cause: str) -> None:
        self._failed.setdefault(cause, []).append(label)

    def _record_run(self, task: Task, outcome: object) -> str:
        if isinstance(outcome, BaseException):
            self._fail(task.label, explained(outcome))
            return "failed"
        assert isinstance(outcome, store.Run)
        store.write_run(self.folder, task.key, outcome.rounded() if self.plan.compact else outcome)
        return self._score(
            row_scores(outcome.true, outcome.probabilities, self.data.rows.positive)[self.plan.metric]
        )

    def _record_trial(self, task: TrialTask, outcome: object) -> str:
        if isinstance(outcome, BaseException):
            outcome = Trial(settings=task.parameters, state="failed", failure=explained(outcome))
        assert isinstance(outcome, Trial)
        self.searches[task.fold - 1].record(outcome)
        tried = ", ".join(
            f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={shown(value)}"
            for name, value in outcome.settings.items()
        )
        if outcome.score is not None:
            return f"{tried}: {self._score(outcome.score)} on validation rows"
        return f"{tried}: {outcome.state}. {outcome.failure}".strip(". ")

    def _score(self, score: float) -> str:
        return f"{score:.1%}" if self.plan.metric == "accuracy" else f"{self.plan.metric} {score:.1%}"

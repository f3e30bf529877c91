"""Works out which folds are missing from the store, runs them, and stores each as it finishes."""

import time
from contextlib import closing
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.datasets.streaming import stream_texts
from kerasenti.runtime import inputs
from kerasenti.settings import Rule, model_name
from kerasenti.study.run import data, keys, store
from kerasenti.study.run.fold import Task
from kerasenti.study.spec.plan import Plan
from kerasenti.support import progress
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import repeat_hashes


class Runner:
    """`tasks[configuration][fold]` is every run of the plan, and `pending` those not yet in `folder`."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        self.design, self.data = plan.design(), data.prepare(plan)
        folds = list(zip(self.data.fold_digests(), self.data.folds, strict=True))
        self.tasks = []
        for configuration, label in zip(self.design.configurations, self.design.labels, strict=True):
            key = keys.configuration_key(configuration)
            self.tasks.append(
                [
                    Task(digest(key, rows, plan.compact), f"{label}, fold {fold}", configuration, *split)
                    for fold, (rows, split) in enumerate(folds, 1)
                ]
            )
        # Fold by fold, so that a worker's runs share their word vectors.
        by_fold = {task.key: task for fold in zip(*self.tasks, strict=True) for task in fold}
        self.pending = [task for key, task in by_fold.items() if store.read_run(folder, key) is None]
        self.failures: list[str] = []

    def run(self, jobs: int | None = None, cluster: str | None = None) -> None:
        """A fold that fails is added to `failures`, and the others go on."""
        if jobs is not None:
            jobs = Rule("", int, 1, 1024).check("jobs", jobs)
        corpus, total = self.data.corpus, sum(map(len, self.tasks))
        for line in corpus.account():
            progress.say(line)
        if not self.pending:
            progress.say(f"All {total} runs are already stored.")
            return
        self._check_sources()
        from kerasenti.study.run import local

        if cluster:
            from kerasenti.study.run.cluster import run_on_cluster

            outcomes, where = (
                run_on_cluster(self.pending, corpus.texts, corpus.labels, cluster),
                f"on {cluster}",
            )
        else:
            jobs = min(jobs or local.default_jobs(self.pending, corpus.texts), len(self.pending))
            outcomes, where = (
                local.run_locally(self.pending, corpus.texts, corpus.labels, jobs),
                f"{jobs} at a time",
            )
        progress.say(f"{len(self.pending)} of {total} runs to do, {where}.")
        store.write_description(self.folder, self.description())
        started = time.monotonic()
        # A lone worker draws its own bars.
        with (
            closing(outcomes),
            progress.bar("Study", len(self.pending), shown=jobs != 1, logged=False) as advance,
        ):
            for done, (task, outcome) in enumerate(outcomes, 1):
                if isinstance(outcome, store.Run):
                    store.write_run(
                        self.folder, task.key, outcome.rounded() if self.plan.compact else outcome
                    )
                    news = f"{outcome.right.mean():.1%}"
                else:
                    kind = "" if isinstance(outcome, KerasentiError) else f"{type(outcome).__name__}: "
                    self.failures.append(f"{task.label}: {kind}{outcome}")
                    news = "failed"
                left = timedelta(
                    seconds=round((time.monotonic() - started) * (len(self.pending) - done) / done)
                )
                progress.say(f"[{done}/{len(self.pending)}, {left} left] {task.label}: {news}")
                advance(1)

    def description(self) -> dict[str, Any]:
        """The contents of `study.json`. It holds no review."""
        corpus, design = self.data.corpus, self.design
        configurations = [
            {
                "label": label,
                "model": model_name(each.model),
                "settings": each.settings,
                "runs": [t.key for t in tasks],
            }
            for label, each, tasks in zip(design.labels, design.configurations, self.tasks, strict=True)
        ]
        return {
            "name": self.plan.name,
            "about": self.plan.about,
            "corpus": corpus.name,
            "corpus_note": self.plan.corpus_note,
            "credit": corpus.credit,
            "notes": corpus.notes,
            "labels": self.data.labels,
            "polarities": inputs.polarities(list(self.data.labels)),
            "test_share": self.plan.test_share if self.plan.protocol == "holdout" else None,
            "keep_repeats": self.plan.keep_repeats or self.plan.leaky,
            "dropped": corpus.dropped,
            "protocol": self.plan.protocol,
            "protocol_text": self.data.protocol,
            "leaky": self.plan.leaky,
            "claims": [asdict(claim) for claim in self.plan.checked_claims(design)],
            "published": self.plan.published,
            "configurations": configurations,
            "curves": design.curves,
            "clouds": self.data.clouds if self.plan.word_clouds else [],
            "failures": sorted(self.failures),
        }

    def _check_sources(self) -> None:
        """Fetch and read what the settings name, so that a fault in it shows before any training."""
        from kerasenti.bert.hub import Pretrained
        from kerasenti.training import words

        named = [
            (task.configuration.settings, source)
            for task in self.pending
            for source in keys.sources(task.configuration)
        ]
        for setting, source in dict.fromkeys(source for _, source in named):
            if setting == "lexicon":
                words.fixed_lexicon(source)
            elif setting == "stopwords":
                words.stop_list(source)
            elif setting == "unlabelled":
                next(stream_texts(source), None)
            elif setting == "embedding":
                from kerasenti.vectors import word2vec

                word2vec.read(Path(source), limit=2)
            elif setting == "bert":
                pretrained = Pretrained.find(source)
                self._refuse_seen(source, pretrained.seen)
                for settings in (settings for settings, each in named if each == (setting, source)):
                    pretrained.split_layers(settings.get("bert_layers", "all"), 0)

    def _refuse_seen(self, bert: str, seen: np.ndarray) -> None:
        if not len(seen):
            return
        tested = np.unique(np.concatenate([test for _, test in self.data.folds]))
        if leaked := np.isin(repeat_hashes(self.data.corpus.texts[row] for row in tested), seen).sum():
            raise KerasentiError(
                f"{bert} was pretrained on {leaked:,} of this study's test rows. "
                "Pretrain again with --exclude and this corpus."
            )

"""What a worker does: fit one configuration on one fold, or run one trial of a search."""

import gc
import platform
import re
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from importlib import metadata
from typing import TYPE_CHECKING, Any

import numpy as np

from kerasenti.study.run.data import Rows
from kerasenti.study.run.description import Trial
from kerasenti.study.run.store import Run
from kerasenti.study.spec.configuration import Configuration
from kerasenti.study.stats.scores import row_scores
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.metrics import kept_epoch

if TYPE_CHECKING:
    from kerasenti.runtime.trained import TrainedModel

# Those that can change a score, by the name that they are imported under.
_LIBRARIES = {name: name for name in ("kerasenti", "numpy", "keras", "tensorflow", "jax", "gensim", "numba")}
_LIBRARIES["sklearn"] = "scikit-learn"
_FOR_NETWORKS = ("keras", "tensorflow", "jax", "gensim", "numba")
# A model's facts have these if the setting was "auto".
_CHOICES = ("embedding", "tokens", "adversarial")


@dataclass(frozen=True)
class Task:
    """One run. `train` and `test` are places in the study's rows."""

    key: str
    label: str
    configuration: Configuration
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class TrialTask(Task):
    """One trial of a search. `train` and `test` are both among the training rows of its `fold`.

    `parameters` are the searched settings' values, and `earlier` are the fold's trials so far.
    """

    fold: int
    metric: str
    parameters: dict[str, Any]
    earlier: list[Trial]


Result = Run | Trial
Outcome = tuple[Task, Result | BaseException]


def run_task(task: Task, rows: Rows, verbose: bool = False) -> Result:
    try:
        if isinstance(task, TrialTask):
            with progress.silenced():
                return _run_trial(task, rows)
        with nullcontext() if verbose else progress.silenced():
            return _run(task, rows)
    finally:
        if keras := sys.modules.get("keras"):
            keras.utils.clear_session(free_memory=False)
            gc.collect()


def explained(error: BaseException) -> str:
    return str(error) if isinstance(error, KerasentiError) else f"{type(error).__name__}: {error}"


def _fit(
    task: Task, rows: Rows, callbacks: Sequence[Any] = (), is_validation: bool = False
) -> tuple["TrainedModel", np.ndarray]:
    """The trained model, and its test probabilities with the classes in the study's order.

    `is_validation` says that the task's `test` rows are a trial's validation rows, which may stop training.
    """
    from kerasenti.training import trainer

    settings, test = dict(task.configuration.settings), rows.take(task.test)
    if callbacks:
        settings["callbacks"] = [*settings["callbacks"], *callbacks]
    job = trainer.make_job(
        task.configuration.model,
        settings,
        rows.take(task.train),
        validation=test if is_validation else None,
        test=test,
        # A callback that writes logs, such as TensorBoard, gets a folder of this name.
        run_name=re.sub(r"[^\w=.+-]+", "_", task.label)[-80:].strip("._"),
    )
    model, probabilities = trainer.run(job)
    return model, np.asarray(probabilities, np.float32)[:, job.classes.numbers(rows.classes)]


def _run(task: Task, rows: Rows) -> Run:
    started = time.perf_counter()
    model, probabilities = _fit(task, rows)
    facts = {name: fact for name, fact in model.facts.items() if type(fact) is int or name in _CHOICES}
    if epochs := kept_epoch(model.history):
        facts.setdefault("epochs", epochs)
    _, groups = np.unique(rows.groups[task.test], return_inverse=True)
    return Run(
        rows=task.test.astype(np.int32),
        true=_true_classes(task, rows),
        probabilities=probabilities,
        seen=np.isin(rows.groups[task.test], rows.groups[task.train]),
        history=list(model.history),
        facts=facts,
        seconds=time.perf_counter() - started,
        environment=_environment(model.facts),
        groups=groups.astype(np.int32) if groups.max() + 1 < len(groups) else None,
    )


def _run_trial(task: TrialTask, rows: Rows) -> Trial:
    """A network that stops early does so on the search's validation rows, and may be pruned."""
    started, settings = time.perf_counter(), task.configuration.settings
    trial, probabilities = Trial(settings=task.parameters, state="pruned"), None
    if settings.get("validation") and "callbacks" in settings:
        from kerasenti.study.run.pruning import Pruning, TrialPruned

        # Class weights trade accuracy for the other metrics, so accuracy cannot judge them early.
        may_prune = task.metric == "accuracy" or "class_weight" not in task.parameters
        pruning = Pruning(task.earlier if may_prune else [], trial.curve, settings["epochs"])
        with suppress(TrialPruned):
            _, probabilities = _fit(task, rows, [pruning], is_validation=True)
    else:
        _, probabilities = _fit(task, rows)
    if probabilities is not None:
        trial.score = row_scores(_true_classes(task, rows), probabilities, rows.positive)[task.metric]
        trial.state = "complete"
    trial.seconds = round(time.perf_counter() - started, 2)
    return trial


def _true_classes(task: Task, rows: Rows) -> np.ndarray:
    numbers = {name: number for number, name in enumerate(rows.classes)}
    return np.array([numbers[rows.labels[place]] for place in task.test], np.int8)


def _environment(facts: dict[str, Any]) -> dict[str, Any]:
    """The device, precision and versions. A model with no network computes on the CPU in float64."""
    versions = {"python": platform.python_version()}
    for module, distribution in _LIBRARIES.items():
        if module in sys.modules and ("device" in facts or module not in _FOR_NETWORKS):
            with suppress(metadata.PackageNotFoundError):
                versions[distribution] = metadata.version(distribution)
    device, precision = facts.get("device", "CPU"), facts.get("precision", "float64")
    return {"device": device, "precision": precision, "versions": versions}

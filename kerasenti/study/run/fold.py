"""What a worker does: fit one configuration on one fold."""

import gc
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from kerasenti.datasets import class_order
from kerasenti.runtime import inputs
from kerasenti.study.run.store import Run
from kerasenti.study.spec.design import Configuration
from kerasenti.support import progress
from kerasenti.support.metrics import kept_epoch


@dataclass(frozen=True)
class Task:
    key: str
    label: str
    configuration: Configuration
    train: np.ndarray
    test: np.ndarray


def run_fold(task: Task, texts: Sequence[str], labels: Sequence[str], verbose: bool = False) -> Run:
    from kerasenti.classifier import SentimentClassifier

    started = time.perf_counter()
    train, test = (([texts[r] for r in rows], [labels[r] for r in rows]) for rows in (task.train, task.test))
    try:
        with nullcontext() if verbose else progress.silenced():
            model = SentimentClassifier(task.configuration.model, **task.configuration.settings)
            model.fit(*train, test=test)
        order, trained_on = class_order(labels), set(train[0])
        epochs = kept_epoch(model.history_)
        return Run(
            task.test.astype(np.int32),
            inputs.numbered(test[1], order).astype(np.int8),
            np.asarray(model.test_probabilities_, np.float32)[:, inputs.numbered(order, model.classes_)],
            np.array([text in trained_on for text in test[0]]),
            model.history_,
            model.facts_ | ({"epochs": epochs} if epochs else {}),
            time.perf_counter() - started,
        )
    finally:
        model = None  # type: ignore[assignment]
        if keras := sys.modules.get("keras"):
            keras.utils.clear_session(free_memory=False)
            gc.collect()

"""Optuna's part in a search: the next values to try, when to prune, and which settings matter.

Optuna's study is built again from the stored trials each time. So a search resumes exactly, and
a worker needs no shared database.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from kerasenti.settings.showing import shown
from kerasenti.study.run.description import Trial
from kerasenti.study.spec.space import Space

# The first trials are drawn at random, and the first of those are never pruned.
_RANDOM_TRIALS = 6
_UNPRUNED_TRIALS = 3
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.PRUNED}


def distributions(space: Space) -> dict[str, BaseDistribution]:
    found: dict[str, BaseDistribution] = {}
    with _quietly():
        for name, each in space.ranges.items():
            if isinstance(each.low, int):
                found[name] = IntDistribution(each.low, int(each.high), each.log, int(each.step or 1))
            else:
                found[name] = FloatDistribution(each.low, each.high, each.log, each.step)
    return found | {name: CategoricalDistribution(list(labels)) for name, labels in space.choices.items()}


def optuna_study(
    trials: Sequence[Trial],
    searched: Mapping[str, BaseDistribution] | None = None,
    sampler: optuna.samplers.BaseSampler | None = None,
) -> optuna.Study:
    """A study that holds these trials. A failed one counts as pruned, so that similar values are avoided."""
    pruner = optuna.pruners.MedianPruner(n_startup_trials=_UNPRUNED_TRIALS)
    with _quietly():
        study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    for trial in trials:
        own = {name: each for name, each in (searched or {}).items() if name in trial.settings}
        parameters = {
            name: shown(trial.settings[name])
            if isinstance(each, CategoricalDistribution)
            else trial.settings[name]
            for name, each in own.items()
        }
        study.add_trial(
            optuna.create_trial(
                state=_STATES[trial.state],
                value=trial.score,
                params=parameters,
                distributions=own,
                intermediate_values=dict(enumerate(trial.curve, 1)),
            )
        )
    return study


def suggestions(space: Space, trials: Sequence[Trial], seed: int) -> Iterator[dict[str, Any]]:
    """Values for the next trial: the choice of the TPE sampler, then random ones in case that was tried."""
    searched = distributions(space)
    with _quietly():
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS)
        first = optuna_study(trials, searched, sampler).ask(searched).params
    yield first
    at_random = optuna_study([], searched, optuna.samplers.RandomSampler(seed=seed))
    while True:
        yield at_random.ask(searched).params


def importance(space: Space, folds: Sequence[Sequence[Trial]]) -> dict[str, float]:
    """Each setting's importance by Optuna's measure, averaged over the folds. The shares sum to 1.

    A pruned trial counts with the lowest score. A fold whose trials all score alike is left out.
    """
    searched, shares = distributions(space), []
    for trials in folds:
        scores = {trial.score for trial in trials if trial.score is not None}
        if len(scores) > 1:
            lowest = {"state": "complete", "score": min(scores)}
            scored = [each.model_copy(update=lowest) if each.score is None else each for each in trials]
            with _quietly():
                shares.append(optuna.importance.get_param_importances(optuna_study(scored, searched)))
    shares = [each for each in shares if each]
    if not shares:
        return {}
    means = {name: round(fmean(each.get(name, 0.0) for each in shares), 4) for name in searched}
    return dict(sorted(means.items(), key=lambda item: -item[1]))


@contextmanager
def _quietly() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)

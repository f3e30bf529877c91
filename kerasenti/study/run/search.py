"""A search inside one fold. It chooses on some of the fold's training rows, and never sees its test rows."""

from itertools import islice
from pathlib import Path

import numpy as np

from kerasenti.datasets import splits
from kerasenti.settings.showing import shown
from kerasenti.study.run import store
from kerasenti.study.run.data import Data
from kerasenti.study.run.description import Trial, winner
from kerasenti.study.run.fold import TrialTask
from kerasenti.study.spec.configuration import Configuration
from kerasenti.study.spec.plan import DEFAULT_TRIALS, Plan
from kerasenti.study.spec.space import Space
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError

VALIDATION_SHARE = 0.2
# After this many suggestions that were all tried before, the space is taken to be used up.
_SUGGESTIONS = 200


class FoldSearch:
    """One fold's trials. They run one after another, since each learns from those before it.

    `key` covers everything that decides them but their number, so a larger `trials` goes on from the last.
    """

    def __init__(self, plan: Plan, space: Space, data: Data, fold: int, key: str, folder: Path) -> None:
        self.fold, self.key, self.wanted = fold, key, plan.trials or DEFAULT_TRIALS
        self._plan, self._space, self._folder = plan, space, folder
        self._split = _validation_split(data, fold, plan.seed)
        stored = store.read_trials(folder, key)[: self.wanted]
        # If every trial failed, the cause may have been put right since.
        self.trials = stored if winner(stored) else []

    @property
    def left(self) -> int:
        return self.wanted - len(self.trials)

    @property
    def chosen(self) -> Configuration | None:
        """The configuration of the best trial so far."""
        best = winner(self.trials)
        return self._space.of_trial(best.settings) if best else None

    def next_trial(self) -> TrialTask | None:
        """None when the search is over. No configuration is tried twice."""
        if not self.left:
            return None
        from kerasenti.study.run.optimiser import suggestions

        number = len(self.trials) + 1
        seed = int(digest(self._plan.seed, self.fold, number)[:8], 16)
        tried = [{name: shown(value) for name, value in each.settings.items()} for each in self.trials]
        for suggested in islice(suggestions(self._space, self.trials, seed), _SUGGESTIONS):
            configuration = self._space.of_trial(suggested)
            parameters = {
                name: self._space.stored(name, value)
                for name, value in suggested.items()
                if name in configuration.values
            }
            if {name: shown(value) for name, value in parameters.items()} not in tried:
                return TrialTask(
                    digest(self.key, number),
                    f"fold {self.fold}, trial {number}",
                    configuration,
                    *self._split,
                    fold=self.fold,
                    metric=self._plan.metric,
                    parameters=parameters,
                    earlier=list(self.trials),
                )
        return None

    def record(self, trial: Trial) -> None:
        self.trials.append(trial)
        store.write_trials(self._folder, self.key, self.trials)


def _validation_split(data: Data, fold: int, seed: int) -> splits.Split:
    train, _ = data.folds[fold - 1]
    labels = np.array(data.rows.labels)[train]
    kept, held = splits.holdout(labels, data.rows.groups[train], VALIDATION_SHARE, seed)
    if len(set(labels[held])) < 2:
        raise KerasentiError("A search needs validation rows of two classes in each fold. Add rows.")
    return train[kept], train[held]

"""Studies' folders made from given scores, with no training."""

import numpy as np

from kerasenti.study.run import store
from kerasenti.study.stats.scores import StudyScores

ROWS = 1000


def run_of(right, classes=2, groups=None, history=(), facts=None):
    """A run that is right on the given rows. Its classes take turns, and its confidence varies."""
    rows = np.arange(len(right))
    true = rows % classes
    confidence = 0.55 + 0.44 * np.random.default_rng(int(right.sum())).random(len(rows)) ** np.where(
        right, 0.4, 2
    )
    probabilities = np.repeat((1 - confidence)[:, None] / (classes - 1), classes, axis=1)
    probabilities[rows, np.where(right, true, (true + 1) % classes)] = confidence
    unseen = np.zeros(len(rows), bool)
    return store.Run(rows, true, probabilities, unseen, list(history), facts or {}, 1.0, groups=groups)


def stored(folder, accuracies, factor="model", facts=None, epochs=0, **description):
    """`accuracies[value of the factor]` has an accuracy for each fold, or for each seed of each fold."""
    labels = description.setdefault("labels", {"negative": ROWS, "positive": ROWS})
    configurations = []
    for number, (value, runs) in enumerate(accuracies.items()):
        keys = [f"{number:04x}{run:04x}" for run in range(len(runs))]
        for key, accuracy in zip(keys, runs, strict=True):
            history = [
                {"test_accuracy": accuracy - 0.1 * left, "test_loss": 0.2 + left}
                | {"train_accuracy": 0.99 - 0.2 * left, "train_loss": 0.1 + left}
                for left in np.linspace(1, 0, epochs) ** 2
            ]
            right = np.arange(ROWS) < round(ROWS * accuracy)
            store.write_run(folder, key, run_of(right, len(labels), None, history, facts))
        model = value if factor == "model" else "slcabg"
        label = value if factor == "model" else f"{factor}={value}"
        configurations.append({"label": label, "model": model, "settings": {}, "runs": keys})
    defaults = {
        **dict.fromkeys(["about", "corpus_note", "credit", "protocol_text"], ""),
        **{name: [] for name in ("notes", "claims", "clouds", "failures")},
        "name": "trial",
        "corpus": "reviews",
        "polarities": [-1, 1] if list(labels) == ["negative", "positive"] else None,
        "dropped": {},
        "published": {},
        "protocol": "kfold",
        "leaky": False,
        "configurations": configurations,
        "curves": {factor: {"": [(value, number) for number, value in enumerate(accuracies)]}},
    }
    store.write_description(folder, defaults | description)
    return StudyScores(folder)

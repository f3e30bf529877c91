"""A search against a 36-point grid over the same ranges, on `cars`: test accuracy and CPU seconds.

    python benchmarks/search.py [--trials 12] [--folds N] [--seed 0] [--out DIR]

Both use a small CNN, the same split and one worker. The grid's best point is chosen on the test rows, so its
score is optimistic. The search chooses on validation rows, and its winner is tested once.
"""

import argparse
import os
import tempfile
from pathlib import Path

from kerasenti import Study
from kerasenti.study.results import Results

SETTINGS = {
    "model": "cnn",
    "embedding": "random",
    "embedding_dim": 32,
    "epochs": 8,
    "patience": 1,
    "batch_size": 128,
}
GRID = {"learning_rate": [3e-4, 1e-3, 3e-3, 1e-2], "dropout": [0.1, 0.4, 0.7], "filters": [8, 16, 32]}
SEARCH = {
    "learning_rate": {"low": 3e-4, "high": 1e-2, "log": True},
    "dropout": {"low": 0.1, "high": 0.7},
    "filters": {"low": 8, "high": 32, "log": True},
}


def measured(study: Study, out: Path) -> tuple[Results, float]:
    """The results, and the CPU seconds of this process and its worker, from reading to the report."""
    before = sum(os.times()[:4])
    results = study.run(out, jobs=1)
    return results, sum(os.times()[:4]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--folds", type=int, help="Cross-validate, in place of holding out 20%%.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="Keep the two reports in this new folder.")
    options = parser.parse_args()
    protocol = {"folds": options.folds} if options.folds else {"protocol": "holdout"}
    shared = {"settings": SETTINGS, "seed": options.seed, **protocol}

    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        search, search_seconds = measured(
            Study("cars", search=SEARCH, trials=options.trials, **shared), out / "search"
        )
        grid, grid_seconds = measured(Study("cars", grid=GRID, **shared), out / "grid")

    scores = sorted(100 * grid.estimate(number).mean for _, number in grid.labelled())
    found = 100 * search.estimate(0).mean
    trials = [trial for fold in search.search.folds for trial in fold]
    pruned = sum(trial.state == "pruned" for trial in trials)
    print(
        f"Grid: best {scores[-1]:.2f}, median {scores[len(scores) // 2]:.2f}, {grid_seconds:.0f} CPU seconds"
    )
    print(f"Search: {found:.2f}, {search_seconds:.0f} CPU seconds, {pruned} of {len(trials)} trials pruned")
    print(
        f"Search - grid: {found - scores[-1]:+.2f} points, in {search_seconds / grid_seconds:.0%} of the time"
    )


if __name__ == "__main__":
    main()

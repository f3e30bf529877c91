"""How a study runs: its folds, executors, run keys and store."""

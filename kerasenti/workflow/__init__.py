"""What `train`, `evaluate` and `predict` do, from users' files to a checkpoint, scores or a table."""

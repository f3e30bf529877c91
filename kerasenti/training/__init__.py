"""Settings and rows in, a predictor out."""

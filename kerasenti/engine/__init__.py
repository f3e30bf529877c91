"""Runs networks: batches of like length, compiled steps and the training loop."""

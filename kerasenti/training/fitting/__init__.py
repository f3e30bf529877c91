"""Training with Keras: `compile`, `fit` and callbacks. Start reading at `classification.py`."""

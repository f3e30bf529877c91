"""Checkpoints, predictors and explanations. Nothing here imports Keras, TensorFlow or scikit-learn."""

"""Sentiment analysis of Chinese reviews on Keras 3."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kerasenti.errors import KerasentiError

if TYPE_CHECKING:
    from kerasenti.api import Study
    from kerasenti.datasets import load_corpus
    from kerasenti.estimators.classifier import SentimentClassifier
    from kerasenti.estimators.scoring import evaluate, predict_file

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "SentimentClassifier": "kerasenti.estimators.classifier",
    "Study": "kerasenti.api",
    "evaluate": "kerasenti.estimators.scoring",
    "load_corpus": "kerasenti.datasets",
    "predict_file": "kerasenti.estimators.scoring",
}

__all__ = ["KerasentiError", "SentimentClassifier", "Study", "evaluate", "load_corpus", "predict_file"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kerasenti' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

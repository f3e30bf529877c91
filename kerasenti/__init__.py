"""Sentiment analysis of Chinese reviews on Keras 3."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kerasenti.errors import KerasentiError

if TYPE_CHECKING:
    from kerasenti.api.aspects import analyse_aspects
    from kerasenti.api.corpora import describe
    from kerasenti.api.models import evaluate, train
    from kerasenti.api.offline import fetch
    from kerasenti.api.pretraining import pretrain
    from kerasenti.api.replication import Replication, redraw_paper
    from kerasenti.api.studies import Study, redraw
    from kerasenti.api.vectors import embed, neighbours
    from kerasenti.aspects.supervised import AspectClassifier
    from kerasenti.datasets import load_corpus
    from kerasenti.estimators.classifier import SentimentClassifier
    from kerasenti.estimators.scoring import predict_file
    from kerasenti.report.explanation import write_heat_map

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "AspectClassifier": "kerasenti.aspects.supervised",
    "Replication": "kerasenti.api.replication",
    "SentimentClassifier": "kerasenti.estimators.classifier",
    "Study": "kerasenti.api.studies",
    "analyse_aspects": "kerasenti.api.aspects",
    "describe": "kerasenti.api.corpora",
    "embed": "kerasenti.api.vectors",
    "evaluate": "kerasenti.api.models",
    "fetch": "kerasenti.api.offline",
    "load_corpus": "kerasenti.datasets",
    "neighbours": "kerasenti.api.vectors",
    "predict_file": "kerasenti.estimators.scoring",
    "pretrain": "kerasenti.api.pretraining",
    "redraw": "kerasenti.api.studies",
    "redraw_paper": "kerasenti.api.replication",
    "train": "kerasenti.api.models",
    "write_heat_map": "kerasenti.report.explanation",
}

__all__ = [
    "AspectClassifier",
    "KerasentiError",
    "Replication",
    "SentimentClassifier",
    "Study",
    "analyse_aspects",
    "describe",
    "embed",
    "evaluate",
    "fetch",
    "load_corpus",
    "neighbours",
    "predict_file",
    "pretrain",
    "redraw",
    "redraw_paper",
    "train",
    "write_heat_map",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kerasenti' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

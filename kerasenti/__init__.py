"""Sentiment analysis of Chinese reviews on Keras 3."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kerasenti.support.errors import KerasentiError

if TYPE_CHECKING:
    from kerasenti.aspects.command import analyse_aspects
    from kerasenti.aspects.supervised import AspectClassifier
    from kerasenti.classifier import SentimentClassifier
    from kerasenti.datasets import load_corpora, load_corpus
    from kerasenti.datasets.description import describe
    from kerasenti.plotting.diagram import draw_network
    from kerasenti.plotting.heat_map import write_heat_map
    from kerasenti.report import redraw_folder
    from kerasenti.study.offline import fetch
    from kerasenti.study.replication import Replication, redraw_paper
    from kerasenti.study.results import Results
    from kerasenti.study.study import Study, redraw
    from kerasenti.training.pretrain import pretrain
    from kerasenti.training.text_encoder import TextEncoder
    from kerasenti.vectors.embed import embed, neighbours
    from kerasenti.workflow.evaluate import evaluate
    from kerasenti.workflow.predict import predict_file, sentiment
    from kerasenti.workflow.train import train

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "AspectClassifier": "kerasenti.aspects.supervised",
    "Replication": "kerasenti.study.replication",
    "Results": "kerasenti.study.results",
    "redraw_folder": "kerasenti.report",
    "SentimentClassifier": "kerasenti.classifier",
    "TextEncoder": "kerasenti.training.text_encoder",
    "Study": "kerasenti.study.study",
    "analyse_aspects": "kerasenti.aspects.command",
    "describe": "kerasenti.datasets.description",
    "embed": "kerasenti.vectors.embed",
    "evaluate": "kerasenti.workflow.evaluate",
    "fetch": "kerasenti.study.offline",
    "draw_network": "kerasenti.plotting.diagram",
    "load_corpora": "kerasenti.datasets",
    "load_corpus": "kerasenti.datasets",
    "neighbours": "kerasenti.vectors.embed",
    "predict_file": "kerasenti.workflow.predict",
    "sentiment": "kerasenti.workflow.predict",
    "pretrain": "kerasenti.training.pretrain",
    "redraw": "kerasenti.study.study",
    "redraw_paper": "kerasenti.study.replication",
    "train": "kerasenti.workflow.train",
    "write_heat_map": "kerasenti.plotting.heat_map",
}

__all__ = [
    "AspectClassifier",
    "KerasentiError",
    "Replication",
    "Results",
    "SentimentClassifier",
    "Study",
    "TextEncoder",
    "analyse_aspects",
    "describe",
    "draw_network",
    "embed",
    "evaluate",
    "fetch",
    "load_corpora",
    "load_corpus",
    "neighbours",
    "predict_file",
    "pretrain",
    "redraw",
    "redraw_folder",
    "redraw_paper",
    "sentiment",
    "train",
    "write_heat_map",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kerasenti' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

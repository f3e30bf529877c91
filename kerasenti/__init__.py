"""Sentiment analysis of Chinese reviews on Keras 3."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kerasenti.errors import KerasentiError

if TYPE_CHECKING:
    from kerasenti.datasets import load_corpus

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {"load_corpus": "kerasenti.datasets"}

__all__ = ["KerasentiError", "load_corpus"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kerasenti' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

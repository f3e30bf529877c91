"""What each command does, for Python. These join the layers below, and add no logic of their own."""

from kerasenti.api.corpora import describe, train
from kerasenti.api.studies import Study, redraw

__all__ = ["Study", "describe", "redraw", "train"]

"""`kerasenti report`, and the `style` that makes a figure of your own match the reports."""

from kerasenti.plotting import style

__all__ = ["style"]

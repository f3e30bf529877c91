"""Typed settings. Each is declared once, with its type, range, meaning and default."""

DEFAULT_MODEL = "fast"

"""What the course's notebooks import, and the marking of handed-in notebooks. See labs/README.md."""

from kerasenti.course.lab import Lab
from kerasenti.course.marking import mark

__all__ = ["Lab", "mark"]

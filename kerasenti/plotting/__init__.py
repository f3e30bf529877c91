"""The style of figures, and the parts of pages."""

"""A study's figures, tables and pages, drawn from stored results only."""

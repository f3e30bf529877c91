"""Studies: their specification, the runner and the store."""

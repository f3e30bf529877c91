"""The shipped checkpoint, and the code that rebuilds it: `python -m kerasenti.general`."""

"""Errors, atomic writes, digests, metrics and progress."""

"""Scores, intervals, tests of significance and verdicts."""

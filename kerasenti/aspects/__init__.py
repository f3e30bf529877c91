"""Clauses, product dimensions and the scores of groups such as brands."""

"""N-gram counts and TF-IDF, with scikit-learn's formulas but found by array operations.

An n-gram is known by a 64-bit hash of its symbols, so no Python string is ever made for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

Matrix = Any  # A sparse or a dense one, with a row for each text.

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_CHUNK = 4096


def characters(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def with_values(x: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """A matrix that has `values` in the cells where `x` has its own."""
    return sparse.csr_array((values, x.indices, x.indptr), shape=x.shape)


def unit_rows(x: Matrix) -> Matrix:
    """L2 normalisation of each row. A row of zeros stays so."""
    if not sparse.issparse(x):
        return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12)
    norms = np.sqrt(with_values(x, x.data.astype(np.float64) ** 2).sum(axis=1)).astype(x.dtype)
    return with_values(x, x.data / np.repeat(np.maximum(norms, 1e-12), np.diff(x.indptr)))


def _count(rows: Sequence[np.ndarray], longest: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The rows' distinct n-grams in sorted order, and each row's count of each."""
    symbols = np.concatenate(rows).astype(np.uint64) + np.uint64(1)
    owners = np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) for row in rows])
    hashes, grams, gram_owners = symbols, [symbols], [owners]
    for extra in range(1, longest):
        hashes = hashes[:-1] * _MULTIPLIER + symbols[extra:]
        within = owners[extra:] == owners[: len(hashes)]
        grams.append(hashes[within])
        gram_owners.append(owners[extra:][within])
    # Once they are sorted, each run of equal n-grams is a column, so nothing needs a second sort.
    every = np.concatenate(grams)
    order = np.argsort(every)
    every = every[order]
    starts = np.flatnonzero(np.append(len(every) > 0, every[1:] != every[:-1]))
    cells = (
        np.ones(len(every), np.float32),
        np.concatenate(gram_owners)[order],
        np.append(starts, len(every)).astype(np.int32),
    )
    counts = sparse.csc_array(cells, shape=(len(rows), len(starts))).tocsr()
    counts.sum_duplicates()
    return every[starts], counts


def _common(document_frequency: np.ndarray, min_count: int) -> np.ndarray:
    """Where no n-gram is that common, as in a handful of rows, the commonest are kept."""
    return document_frequency >= min(min_count, document_frequency.max())


def as_fitted_on(x: sparse.csr_array, rows: np.ndarray, min_count: int) -> sparse.csr_array:
    """A TF-IDF matrix with only the n-grams that a fit on these rows would keep."""
    document_frequency = np.bincount(x[rows].indices, minlength=x.shape[1])
    return unit_rows(x[:, _common(document_frequency, min_count)])


@dataclass(frozen=True)
class Ngrams:
    """Turns rows of symbols (code points or word ids) into a sparse matrix. An empty `idf` gives counts."""

    keys: np.ndarray
    idf: np.ndarray
    longest: int

    @classmethod
    def fit(
        cls, rows: Sequence[np.ndarray], longest: int, min_count: int, tfidf: bool
    ) -> tuple[Ngrams, sparse.csr_array]:
        """The features of the n-grams in at least `min_count` rows, and these rows' matrix."""
        chunks = [_count(rows[start : start + _CHUNK], longest) for start in range(0, len(rows), _CHUNK)]
        keys, places = np.unique(np.concatenate([keys for keys, _ in chunks]), return_inverse=True)
        document_frequency = np.bincount(
            places, np.concatenate([np.bincount(counts.indices) for _, counts in chunks])
        )
        kept = _common(document_frequency, min_count)
        idf = np.log((1 + len(rows)) / (1 + document_frequency[kept])) + 1 if tfidf else np.empty(0)
        features = cls(keys[kept], idf.astype(np.float32), longest)
        return features, sparse.vstack([features._weigh(*chunk) for chunk in chunks], format="csr")

    def transform(self, rows: Sequence[np.ndarray]) -> sparse.csr_array:
        chunks = (_count(rows[start : start + _CHUNK], self.longest) for start in range(0, len(rows), _CHUNK))
        return sparse.vstack([self._weigh(*chunk) for chunk in chunks], format="csr")

    def _weigh(self, keys: np.ndarray, counts: sparse.csr_array) -> sparse.csr_array:
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1).astype(np.int32)
        columns = places[counts.indices]
        known = (self.keys[places] == keys)[counts.indices]
        values = (1 + np.log(counts.data)) * self.idf[columns] if len(self.idf) else counts.data
        matrix = sparse.csr_array(
            (values * known, columns, counts.indptr), shape=(counts.shape[0], len(self.keys))
        )
        matrix.eliminate_zeros()
        return unit_rows(matrix) if len(self.idf) else matrix

"""The one embedding loader: CBOW, skip-gram, fastText, a vector file, BERT or random vectors."""

from kerasenti.embeddings import bert_words
from kerasenti.embeddings.loader import load_vectors, seen_hashes
from kerasenti.vectors import word2vec

__all__ = ["bert_words", "load_vectors", "seen_hashes", "word2vec"]

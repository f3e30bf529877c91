"""Word vectors: word2vec training, and vector files."""

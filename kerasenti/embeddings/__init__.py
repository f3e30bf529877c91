"""The one embedding loader: CBOW, skip-gram, fastText, a vector file, BERT or random vectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.text import UNKNOWN, Vocabulary


def load_vectors(
    vocabulary: Vocabulary, documents: Sequence[Sequence[str]], settings: Mapping[str, Any]
) -> np.ndarray:
    """A row for each id of `vocabulary`, from the source that `settings["embedding"]` names.

    Only cbow, skipgram and fasttext read `documents`. Padding, the unknown word and any word that the
    source lacks get zeros.
    """
    source, words, width = settings["embedding"], vocabulary.words, settings["embedding_dim"]
    if source == "random" or not words:
        vectors = np.random.default_rng(settings["seed"]).standard_normal((len(words), width), np.float32)
    elif source == "bert":
        from kerasenti.embeddings.bert_words import word_vectors

        vectors = word_vectors(words, settings["bert"])
    else:
        from kerasenti.vectors import word2vec

        if source in word2vec.METHODS:
            known = word2vec.train_once(documents, source, width, settings["seed"])
        else:
            known = word2vec.read(Path(source))
        vectors = word2vec.select(known, words, source)
    found = vectors.any(axis=1)
    # The networks are sensitive to scale, and BERT's vectors share a large common component.
    if settings["embedding_scale"] and found.sum() > 1:
        spread = np.maximum(vectors[found].std(axis=0), 1e-8) / settings["embedding_scale"]
        vectors[found] = (vectors[found] - vectors[found].mean(axis=0)) / spread
    return np.pad(vectors, ((UNKNOWN + 1, 0), (0, 0)))

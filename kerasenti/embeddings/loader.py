"""From the name of an embedding to a table of vectors."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kerasenti.bert.hub import Pretrained, local_folder
from kerasenti.embeddings.bert_words import word_vectors
from kerasenti.settings.preparing import TRAINED_VECTORS, VectorSettings
from kerasenti.support.errors import KerasentiError
from kerasenti.text import UNKNOWN, Vocabulary
from kerasenti.vectors import vector_files, word2vec
from kerasenti.vectors.coverage import check_coverage, look_up
from kerasenti.vectors.seen import read_record


def load_vectors(
    vocabulary: Vocabulary, documents: Sequence[Sequence[str]], settings: VectorSettings
) -> np.ndarray:
    """A row for each id of `vocabulary`. Padding, the unknown word and words with no vector get zeros.

    Args:
        vocabulary: The words that need vectors.
        documents: Each text's words, on which vectors are trained or a file's coverage is measured.
        settings: They name the embedding, its width and its scale.
    """
    source, words, width = settings.embedding, vocabulary.words, settings.embedding_dim
    if source == "random" or not words:
        vectors = np.random.default_rng(settings.seed).standard_normal((len(words), width), np.float32)
    elif source == "bert":
        vectors = word_vectors(words, settings.bert)
    elif source in TRAINED_VECTORS:
        vectors = look_up(word2vec.train_once(documents, source, width, settings.seed), words)
        if not vectors.any():
            raise KerasentiError(
                "The unlabelled text has none of the training rows' words. Give text in the same language."
            )
    else:
        vectors = look_up(vector_files.read(Path(source).expanduser()), words)
        check_coverage(source, words, vectors, documents)
    found = vectors.any(axis=1)
    # The networks are sensitive to scale, and BERT's vectors share a large common component.
    if settings.embedding_scale and found.sum() > 1:
        spread = np.maximum(vectors[found].std(axis=0), 1e-8) / settings.embedding_scale
        vectors[found] = (vectors[found] - vectors[found].mean(axis=0)) / spread
    return np.pad(vectors, ((UNKNOWN + 1, 0), (0, 0)))


def seen_hashes(source: str | os.PathLike[str]) -> np.ndarray:
    """The hashes of the texts that `embed` or `pretrain` trained on, for `text.repeats.is_seen`.

    Args:
        source: A value of the setting `embedding` or `bert`. Only a vector file or a BERT that kerasenti
            trained has any hashes.
    """
    if folder := local_folder(source):
        return Pretrained(folder).seen
    if source in ("auto", "random", "bert", *TRAINED_VECTORS):
        return np.empty(0, np.uint64)
    return read_record(Path(source).expanduser())

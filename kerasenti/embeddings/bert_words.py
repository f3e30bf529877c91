"""One BERT vector per word, cached on disk so that no word is encoded twice."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress

import numpy as np

from kerasenti.bert.cache import BlobCache
from kerasenti.bert.hub import Pretrained
from kerasenti.support import progress

_MAX_PIECES = 32
_BATCH_TOKENS = 2048


def word_vectors(words: Sequence[str], name: str) -> np.ndarray:
    """BERT's vector for each word, read alone: the mean of the last layer over the word's pieces.

    Args:
        words: The result has a row for each.
        name: A Hugging Face model, or a folder.

    Example:
        word_vectors(["油耗", "空间"], "google-bert/bert-base-chinese").shape  # (2, 768)
    """
    pretrained = Pretrained.find(name)
    keys = {word: f"{pretrained.fingerprint} {word}" for word in words}
    with closing(BlobCache("words")) as cache, cache.lock:
        new = list(compress(keys, cache.missing(list(keys.values()))))
        known = {word: cache.get(key) for word, key in keys.items()}
        for batch in _encode(new, pretrained):
            cache.put((keys[word], vector) for word, vector in batch)
            known.update(batch)
    return np.stack([np.frombuffer(known[word] or b"", "<f4") for word in words])


def _encode(words: Sequence[str], pretrained: Pretrained) -> Iterator[list[tuple[str, bytes]]]:
    if not words:
        return
    from kerasenti.bert.encoder import load_encoder
    from kerasenti.networks.inference import Forward, run_batches
    from kerasenti.runtime.batches import Sequences

    # The words are clean already, and normalisation 2 would take the word 默认好评 for a placeholder.
    data = Sequences.of(pretrained.pieces(strip_html=False, normalisation=1).encode(words, _MAX_PIECES))
    with progress.bar(f"Encoding {len(words):,} words with BERT", int(data.lengths.sum())) as advance:
        for rows, states in run_batches(Forward(load_encoder(pretrained)), data, _BATCH_TOKENS):
            # A word with no pieces of its own takes the state of the closing token.
            ends = np.maximum(data.lengths[rows] - 1, 2)
            vectors = [
                state[1:end].mean(axis=0).astype("<f4") for state, end in zip(states, ends, strict=True)
            ]
            yield [(words[row], vector.tobytes()) for row, vector in zip(rows, vectors, strict=True)]
            advance(data.lengths[rows].sum())

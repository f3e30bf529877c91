"""Pretrained vectors for the vocabulary. They bring knowledge of the words that our corpora use rarely."""

from collections.abc import Sequence

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from transformers import AutoModel, AutoTokenizer

from kerasenti.general.network import PRECISION
from kerasenti.runtime.batches import like_length
from kerasenti.support import progress
from kerasenti.support.digests import digest
from kerasenti.support.paths import cache_dir

_CHARACTER_TABLE = "bert.embeddings.word_embeddings.weight"
_COMPONENTS = 256


def pretrained_vectors(words: Sequence[str], sentence_encoder: str, character_encoder: str) -> np.ndarray:
    """For each word, its encoding as a sentence, beside the mean of its characters' input embeddings."""
    parts = sentence_vectors(words, sentence_encoder), character_vectors(words, character_encoder)
    return np.concatenate([_whitened(part) for part in parts], axis=1)


def sentence_vectors(words: Sequence[str], encoder: str) -> np.ndarray:
    """Each word encoded alone, as in model2vec. The vectors are cached, so a second build skips this."""
    cache = cache_dir("general") / f"{digest(encoder)[:16]}.npz"
    known: dict[str, np.ndarray] = {}
    if cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if new := [word for word in words if word not in known]:
        known.update(zip(new, _encode(new, encoder), strict=True))
        np.savez(cache, words=np.array(list(known)), vectors=np.stack(list(known.values())))
    return np.stack([known[word] for word in words]).astype(np.float32)


def character_vectors(words: Sequence[str], encoder: str) -> np.ndarray:
    """The mean of the input embeddings of each word's pieces, which in Chinese are its characters."""
    with safe_open(hf_hub_download(encoder, "model.safetensors"), "np") as weights:
        table = weights.get_tensor(_CHARACTER_TABLE)
    pieces = AutoTokenizer.from_pretrained(encoder)(list(words), add_special_tokens=False)["input_ids"]
    return np.stack([table[ids or [0]].mean(axis=0) for ids in pieces])


def _encode(words: Sequence[str], encoder: str) -> np.ndarray:
    pieces = AutoTokenizer.from_pretrained(encoder)(list(words))["input_ids"]
    model = AutoModel.from_pretrained(encoder, dtype=PRECISION).eval()
    vectors = np.empty((len(words), model.config.hidden_size), np.float16)
    lengths = np.array([len(ids) for ids in pieces])
    with torch.inference_mode(), progress.bar("Encoding words", len(words)) as advance:
        for length in np.unique(lengths):  # Words of one length need no padding.
            rows = np.flatnonzero(lengths == length)
            for batch in like_length(lengths[rows], 256):
                states = model(torch.tensor([pieces[row] for row in rows[batch]])).last_hidden_state
                vectors[rows[batch]] = states.float().mean(dim=1).numpy()
                advance(len(batch))
    return vectors


def _whitened(vectors: np.ndarray) -> np.ndarray:
    """The main principal components, with variances brought halfway to equal, and a mean square of 1."""
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    components = centred @ (directions[:, -_COMPONENTS:] / variances[-_COMPONENTS:] ** 0.25)
    return components / components.std()

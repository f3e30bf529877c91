"""The one definition of a repeated text."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from kerasenti.support.errors import KerasentiError
from kerasenti.text.cleaning import NOT_A_LETTER, clean

_NOT_CONTENT_IN_VERSION_1 = re.compile(r"</?[a-z]+ ?/?>|\\[nrt]|[\W_]+")


def repeat_key(text: str) -> str:
    """The same for texts that differ only in what `clean` removes, or in spaces, punctuation or emoji.

    So a text in Traditional characters, or cut into words, repeats its plain form.
    """
    cleaned = clean(text)
    return NOT_A_LETTER.sub("", cleaned) or cleaned.replace(" ", "")


def key_hash(key: str) -> bytes:
    """The eight bytes of a `repeat_key`'s hash."""
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()


def repeat_hashes(texts: Iterable[str]) -> np.ndarray:
    """A 64-bit number for each text, which its repeats share on any machine."""
    return _hashes(map(repeat_key, texts))


def repeat_groups(texts: Iterable[str]) -> np.ndarray:
    """A number for each row, from 0 up, that it shares with its repeats."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(repeat_key(text), len(numbers)) for text in texts], dtype=np.int64)


def is_seen(texts: Sequence[str], seen: np.ndarray) -> np.ndarray:
    """For each text, whether it repeats one of those whose `repeat_hashes` were stored as `seen`.

    Use this and not `np.isin`: it also knows the hashes in BERT folders pretrained with normalisation 1.
    """
    if not len(seen):
        return np.zeros(len(texts), dtype=bool)
    return np.isin(repeat_hashes(texts), seen) | np.isin(_hashes(map(_key_in_version_1, texts)), seen)


def read_hashes(path: Path) -> np.ndarray:
    """`repeat_hashes` that `np.save` stored, or none if there is no such file."""
    if not path.exists():
        return np.empty(0, np.uint64)
    try:
        return np.load(path, allow_pickle=False).astype(np.uint64, casting="equiv")
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise KerasentiError(
            f"{path} is damaged, so test rows cannot be checked against it. Copy it again, or delete it."
        ) from error


def _key_in_version_1(text: str) -> str:
    return unicodedata.normalize("NFKC", _NOT_CONTENT_IN_VERSION_1.sub("", text.lower())) or text.strip()


def _hashes(keys: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(map(key_hash, keys)), "<u8")

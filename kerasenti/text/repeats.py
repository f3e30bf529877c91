"""The one definition of a repeated text."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

_NOT_CONTENT = re.compile(r"</?[a-z]+ ?/?>|\\[nrt]|[\W_]+")


def repeat_key(text: str) -> str:
    """The same for texts that differ only in case, width, spacing, punctuation or plain tags."""
    return unicodedata.normalize("NFKC", _NOT_CONTENT.sub("", text.lower())) or text.strip()


def repeat_hashes(texts: Iterable[str]) -> np.ndarray:
    """A 64-bit number for each text, which its repeats share on any machine."""
    keys = (repeat_key(text).encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys), "<u8")


def repeat_groups(texts: Iterable[str]) -> np.ndarray:
    """A number for each row, from 0 up, that it shares with its repeats."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(repeat_key(text), len(numbers)) for text in texts], dtype=np.int64)

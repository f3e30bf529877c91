"""Fingerprints of files and values, for keys that must change when their contents do."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path


def digest(*values: object) -> str:
    """A fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=repr).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    """A file's SHA-256, computed once while its size and times stay the same."""
    status = path.stat()
    return _file_digest(path.resolve(), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=1024)
def _file_digest(path: Path, status: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

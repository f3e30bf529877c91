"""A disk cache of BERT's outputs that processes can share."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence

from filelock import FileLock

from kerasenti.support.errors import KerasentiError
from kerasenti.support.paths import cache_dir

_DEFAULT_GB = 8


class BlobCache:
    """Bytes by key, up to `KERASENTI_CACHE_GB`; the entries unused for longest make room.

    Hold `lock` from `missing` to the last `put`, so that parallel folds do not repeat each other's work.
    """

    def __init__(self, name: str) -> None:
        limit = os.environ.get("KERASENTI_CACHE_GB", _DEFAULT_GB)
        try:
            self._cap = float(limit) * 1e9
        except ValueError:
            raise KerasentiError(f"KERASENTI_CACHE_GB must be a number; received {limit!r}.") from None
        path = cache_dir("bert") / f"{name}.sqlite"
        self.lock = FileLock(f"{path}.lock")
        # Keras's fit reads batches in another thread.
        self._db = sqlite3.connect(path, timeout=600, check_same_thread=False)
        self._db.executescript(
            "PRAGMA page_size = 32768;"
            "CREATE TABLE IF NOT EXISTS blobs (key TEXT PRIMARY KEY, value BLOB);"
            "CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, size INTEGER, used REAL);"
        )
        self._now, self._size = time.time(), 0

    def missing(self, keys: Sequence[str]) -> list[bool]:
        """Which keys are absent. The others count as just used, and `put` leaves them alone."""
        self._now = time.time()
        with self._db:
            touch = "UPDATE uses SET used = ? WHERE key = ?"
            absent = [not self._db.execute(touch, (self._now, key)).rowcount for key in keys]
        self._size = self._db.execute("SELECT total(size) FROM uses").fetchone()[0]
        return absent

    def get(self, key: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM blobs WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def put(self, entries: Iterable[tuple[str, bytes]]) -> bool:
        """Store the entries. False means that the cap was reached first."""
        with self._db:
            for key, value in entries:
                if not self._make_room(len(value)):
                    return False
                self._db.execute("INSERT INTO blobs VALUES (?, ?)", (key, value))
                self._db.execute("INSERT INTO uses VALUES (?, ?, ?)", (key, len(value), self._now))
                self._size += len(value)
        return True

    def close(self) -> None:
        self._db.close()

    def _make_room(self, size: int) -> bool:
        while self._size + size > self._cap:
            oldest = "SELECT key, size FROM uses WHERE used < ? ORDER BY used LIMIT 64"
            if not (stale := self._db.execute(oldest, (self._now,)).fetchall()):
                return False
            for key, freed in stale:
                self._db.execute("DELETE FROM blobs WHERE key = ?", (key,))
                self._db.execute("DELETE FROM uses WHERE key = ?", (key,))
                self._size -= freed
        return True

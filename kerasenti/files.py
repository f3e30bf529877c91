"""Reading users' text files, and writing files whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kerasenti.errors import KerasentiError


def read_text(path: Path) -> str:
    """A small file's text, whether it was saved as UTF-8, UTF-16, GB18030 or Big5."""
    import charset_normalizer

    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "gb18030", "big5"]).best()
    if match is None:
        raise KerasentiError(f"Cannot tell the encoding of {path}. Save it as UTF-8.")
    return str(match)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds, and is removed if not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)

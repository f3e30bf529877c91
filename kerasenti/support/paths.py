"""Where data, models, results and caches live."""

import os
from pathlib import Path

CORPORA = Path("corpora")
CHECKPOINTS = Path("checkpoints")
FIGURES = Path("figures")


def cache_dir(name: str) -> Path:
    """A folder of the cache, which `KERASENTI_CACHE` moves. It is made if missing."""
    import platformdirs

    root = os.environ.get("KERASENTI_CACHE") or platformdirs.user_cache_dir("kerasenti")
    folder = Path(root).expanduser() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder

"""The record of the texts that a vector file was trained on."""

from pathlib import Path

import numpy as np

from kerasenti.support.digests import file_digest
from kerasenti.support.files import replacing
from kerasenti.support.paths import cache_dir
from kerasenti.text.repeats import read_hashes


def record_path(vector_file: Path) -> Path:
    """The record travels beside the file."""
    return vector_file.with_name(f"{vector_file.name}.seen-texts.npy")


def has_record(vector_file: Path) -> bool:
    return record_path(vector_file).is_file()


def write_record(vector_file: Path, hashes: np.ndarray) -> None:
    """Write the record, and a copy in the cache, by which the file is known if it is moved or renamed."""
    for path in (record_path(vector_file), _copy_in_cache(vector_file)):
        with replacing(path) as scratch:
            np.save(scratch, hashes)


def read_record(vector_file: Path) -> np.ndarray:
    """The texts' hashes. A file that `embed` did not write has none."""
    if record_path(vector_file).exists() or not vector_file.is_file():
        return read_hashes(record_path(vector_file))
    # Published vector files have gigabytes, so the size is compared before the checksum is computed.
    if any(cache_dir("seen-texts").glob(f"{vector_file.stat().st_size}-*")):
        return read_hashes(_copy_in_cache(vector_file))
    return np.empty(0, np.uint64)


def _copy_in_cache(vector_file: Path) -> Path:
    return cache_dir("seen-texts") / f"{vector_file.stat().st_size}-{file_digest(vector_file)}.npy"

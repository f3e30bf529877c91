"""word2vec's two file formats.

Both start with a line of "WORDS DIMENSIONS". Then comes each word, a space, and its vector: as decimal
numbers on one line in the text format, and as float32 in the binary format.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import smart_open

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import encoding_of, replacing
from kerasenti.vectors.word_vectors import WordVectors

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(\d+) (\d+)\s*")
_TEXT_ROW = re.compile(rb"[^ ]*( [-+.\deE]+)+\s*")
_MOST_DIMENSIONS = 100_000
_LONGEST_LINE = 30 * _MOST_DIMENSIONS

_Entry = tuple[bytes, bytes]  # A word, and its vector as float32.


def read(path: Path, limit: int | None = None) -> WordVectors:
    """The first `limit` words of a file in either format, compressed or not. Text may lack its header."""
    if not path.is_file():
        raise KerasentiError(f"There is no vector file {path}.")
    return _read(path.resolve(), path.stat().st_mtime_ns, limit)


def write(vectors: WordVectors, path: Path) -> None:
    """Save in the binary format if the name ends in .bin, and in the text format otherwise."""
    numbers = " ".join(["%.9g"] * vectors.vector_size)
    with replacing(path) as scratch, smart_open.open(scratch, "wb") as file:
        file.write(f"{len(vectors)} {vectors.vector_size}\n".encode())
        for word, vector in zip(vectors.index_to_key, vectors.vectors.astype("<f4", copy=False), strict=True):
            row = vector.tobytes() if ".bin" in path.suffixes else (numbers % tuple(vector.tolist())).encode()
            file.write(word.encode() + b" " + row + b"\n")


@lru_cache(maxsize=1)
def _read(path: Path, modified: int, limit: int | None) -> WordVectors:
    words: list[bytes] = []
    numbers = bytearray()
    try:
        with smart_open.open(path, "rb") as file:
            count, width, entries = _open(file)
            for word, vector in islice(entries, limit):
                if len(vector) != 4 * width:
                    raise ValueError(f"word {len(words) + 1:,} does not have {width} numbers")
                words.append(word)
                numbers += vector
        if len(words) < min(count or 1, limit or np.inf):
            raise ValueError(f"it ends after {len(words):,} words")
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise KerasentiError(f"{path} is not a valid word2vec file: {error}") from error
    lines = b"\n".join(words)
    encoding = encoding_of(lines, path)
    decoded = lines.decode(encoding, errors="replace").removeprefix("\ufeff").split("\n")
    return WordVectors(decoded, np.frombuffer(numbers, "<f4").reshape(-1, width))


def _open(file: BinaryIO) -> tuple[int | None, int, Iterator[_Entry]]:
    """The number of words if the header gives it, the number of dimensions, and the entries."""
    first, second = file.readline(_LONGEST_LINE), file.readline(_LONGEST_LINE)
    header = _HEADER.fullmatch(first)
    count, width = (int(header[1]), int(header[2])) if header else (None, len(first.split()) - 1)
    if not 0 < width <= _MOST_DIMENSIONS:
        raise ValueError("its first line is neither a header nor a word with its vector")
    file.seek(len(first) if header else 0)
    is_text = not header or (_TEXT_ROW.fullmatch(second) and second.rstrip().count(b" ") == width)
    return (
        count,
        width,
        islice(_text_entries(file, width) if is_text else _binary_entries(file, width), count),
    )


def _text_entries(lines: Iterable[bytes], width: int) -> Iterator[_Entry]:
    for line in filter(bytes.strip, lines):
        word, *numbers = line.rstrip().rsplit(b" ", width)
        yield word, np.array(numbers, "<f4").tobytes()


def _binary_entries(file: BinaryIO, width: int) -> Iterator[_Entry]:
    while True:
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        if not byte:
            return
        yield bytes(word.replace(b"\n", b"")), file.read(4 * width)

"""Bytes to lines of text, as a stream."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import encoding_of

_HEAD_BYTES = 4 << 20
_REMEDY = "Name it with --encoding (Chinese Windows saves gb18030); damaged bytes are then replaced."


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: bytearray | memoryview) -> int:  # type: ignore[override]
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def read_head(stream: IO[bytes]) -> bytes:
    """All of a file, or of a large one as many lines as are held in memory at once."""
    return stream.read(_HEAD_BYTES) + stream.readline()


def _codec(data: bytes, name: str) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    return encoding_of(data, name, _REMEDY)


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """Text from bytes. With `encoding` given, damaged bytes become U+FFFD."""
    try:
        return data.decode(encoding or _codec(data, name), "replace").removeprefix("\ufeff")
    except LookupError, UnicodeError:
        raise KerasentiError(
            f"Unknown encoding {encoding!r}. Give --encoding as utf-8, utf-16, gb18030 or big5."
        ) from None


def check_damage(text: str, name: str, encoding: str | None) -> None:
    """Refuse a named encoding that damages too much of the text to be the right one."""
    not_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if encoding and text.count("\ufffd") > max(3, not_ascii / 4):
        raise KerasentiError(f"{name} is not in {encoding}. Leave out --encoding, or name another.")


def damage_notes(count: int) -> list[str]:
    """What to tell the user about this many replacement characters."""
    return [f"Damaged characters, read as U+FFFD: {count:,}."] if count else []


def lines_of(
    head: bytes, rest: IO[bytes], name: str, encoding: str | None, notes: list[str]
) -> Iterator[str]:
    """The lines of `head` and then `rest`, with their endings."""
    codec = encoding or _codec(head, name)
    if not encoding and codec != "utf_8":
        notes.append(f"Encoding: {codec}.")
    start = decode(head, name, codec)
    check_damage(start, name, encoding)
    if start.count("\0") > max(1, len(start) / 100):
        raise KerasentiError(
            f"{name} is not text, or is UTF-16 with no byte-order mark: try --encoding utf-16-le."
        )
    # One kind of line end per file: a stray CR stays inside its text, and CR CR LF is one ending.
    ends_with_cr = start.count("\r") > 3 * start.count("\n") and not start.endswith("\n")
    stream = io.BufferedReader(_Rewound(head, rest))
    lines = io.TextIOWrapper(
        stream, codec, "replace" if encoding else "strict", "\r" if ends_with_cr else "\n"
    )
    damaged = 0
    try:
        for line in lines:
            damaged += line.count("\ufffd")
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise KerasentiError(f"{name} is not in {codec} throughout. {_REMEDY}") from error
    notes += damage_notes(damaged)

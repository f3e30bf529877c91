"""The files of a folder, a zip file or a tar file. An archive is read in memory, never unpacked."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import encoding_of, explaining

# A name is bytes where its encoding is not stated. Then come the file's size, and a way to read it.
_Member = tuple[str | bytes, int, Callable[[], bytes]]

_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_LITTER = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")
_ZIP_UTF8_FLAG = 0x800
# Text packs to a third or a tenth of its size. Past both limits, a small archive would fill the memory.
_MAX_UNPACKED_BYTES = 100_000_000
_MAX_UNPACKED_RATIO = 100


def is_folder(path: Path) -> bool:
    """Whether this is a folder, or an archive of one."""
    return path.is_dir() or path.name.lower().endswith(_ARCHIVES)


def folder_contents(path: Path, suffixes: Collection[str]) -> dict[PurePosixPath, bytes]:
    """Each file's bytes, by relative path. Only files with these suffixes are read: the others are empty."""
    found: dict[str | bytes, bytes] = {}
    total = 0
    try:
        with explaining("read", path):
            limit = max(_MAX_UNPACKED_BYTES, _MAX_UNPACKED_RATIO * path.stat().st_size)
            for name, size, read in _members(path):
                rough = _as_path(name if isinstance(name, str) else name.decode("latin-1"))
                if any(part.lower().startswith(_LITTER) for part in rough.parts):
                    continue
                found[name] = b""
                if rough.suffix.lower() in suffixes:
                    total += size
                    if total > limit and not path.is_dir():
                        raise KerasentiError(
                            f"{path} unpacks to over {_MAX_UNPACKED_RATIO} times its size, which is the "
                            "limit. Unpack it, and give the folder."
                        )
                    found[name] = read()
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError) as error:
        raise KerasentiError(
            f"{path} is damaged or has a password. Unpack it, and give the folder."
        ) from error
    # Windows and macOS pack Chinese names without saying in which encoding.
    unstated = b"\n".join(name for name in found if isinstance(name, bytes))
    encoding = encoding_of(unstated, f"the names in {path}", "Rename the files in a folder, and give that.")
    return {
        _as_path(name if isinstance(name, str) else name.decode(encoding)): data
        for name, data in found.items()
    }


def _as_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))


def _members(path: Path) -> Iterator[_Member]:
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            yield os.fsencode(file.relative_to(path)), file.stat().st_size, file.read_bytes
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for item in archive.infolist():
                if item.file_size or not item.orig_filename.endswith(("/", "\\")):
                    stated = item.flag_bits & _ZIP_UTF8_FLAG
                    name = item.orig_filename if stated else item.orig_filename.encode("cp437")
                    yield name, item.file_size, partial(archive.read, item)
    else:
        with tarfile.open(path, encoding="utf-8", errors="surrogateescape") as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield member.name.encode(errors="surrogateescape"), member.size, stream.read

"""Corpora that are many files: a folder or archive, with a folder or file per class or per split."""

import io
import tarfile
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path, PurePosixPath

from kerasenti.datasets.corpus import Corpus, joined
from kerasenti.datasets.label_words import is_polarity_word, is_value
from kerasenti.datasets.limits import MAX_TEXT_LENGTH, too_long
from kerasenti.datasets.reading import Reader
from kerasenti.datasets.table import JSON_SUFFIXES
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import as_typed, encoding_of, explaining
from kerasenti.tables.decoding import check_damage, damage_notes, decode

_TABLES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES)
_SPLITS = {
    **dict.fromkeys(["train", "training", "训练", "训练集"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "验证", "验证集"], "dev"),
    **dict.fromkeys(["test", "testing", "测试", "测试集"], "test"),
}
_NO_CLASS = {"unsup", "unlabelled", "unlabeled"}
_LITTER = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")


def is_folder(path: Path) -> bool:
    """Whether this is a folder, or an archive of one."""
    return path.is_dir() or path.name.lower().endswith(
        (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
    )


def read_folder(path: Path, reader: Reader) -> Corpus:
    """Every text in a folder or archive, labelled by its folder, its file's name or its own column."""
    files = _unwrapped(_contents(path))
    has_class_folders = any(set(map(str.lower, file.parent.parts)) - _SPLITS.keys() for file in files)
    parts: list[tuple[str | None, Corpus]] = []
    documents: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    skipped = []
    for file, data in files.items():
        name, suffix = f"{path}/{file}", file.suffix.lower()
        folders = [part for part in file.parent.parts if part.lower() not in _SPLITS]
        splits = [_SPLITS[part.lower()] for part in file.parent.parts if part.lower() in _SPLITS]
        if folders and suffix in (".txt", "") and file.stem.lower() not in _SPLITS:
            text = decode(data, name, reader.encoding)
            if len(text.strip()) > MAX_TEXT_LENGTH:
                raise too_long(name)
            documents[splits[0] if splits else None, folders[0]].append(text)
        elif data.strip() and (suffix in _TABLES or (suffix == ".txt" and _is_list(file, has_class_folders))):
            label = folders[0] if folders else file.stem if is_value(file.stem) else None
            split = splits[0] if splits else _SPLITS.get(file.stem.lower())
            parts.append((split, reader.read(io.BytesIO(data), name, label)))
        else:
            skipped.append(str(file))

    everything = "".join(text for texts in documents.values() for text in texts)
    check_damage(everything, str(path), reader.encoding)
    notes = ["Each file is one text, and its folder is its class.", *damage_notes(everything.count("\ufffd"))]
    for (split, folder), texts in documents.items():
        labels = ["" if folder.lower() in _NO_CLASS else folder] * len(texts) if reader.labelled else []
        parts.append((split, Corpus(folder, texts, labels, notes=notes)))
    if not parts:
        raise KerasentiError(f"{path} holds no texts. Give it a folder of .txt files per class, or tables.")
    if any(split for split, _ in parts):
        for split, part in parts:
            if split is None:
                raise KerasentiError(
                    f"{part.name} is in no part of the split. Move it to train, dev or test."
                )
            part.split = [split] * len(part)
    corpus = joined(str(path), [part for _, part in parts])
    if skipped:
        corpus.notes.append(f"Files not read: {len(skipped):,}, such as {', '.join(skipped[:3])}.")
    return corpus


def _is_list(file: PurePosixPath, has_class_folders: bool) -> bool:
    """Whether a .txt file outside the class folders holds texts, and not remarks on them."""
    remarks = has_class_folders or file.stem.lower().startswith(("readme", "licen", "说明"))
    return _names_part(file.stem) or not remarks


def _names_part(stem: str) -> bool:
    return stem.lower() in _SPLITS or is_polarity_word(stem) or stem in ("-1", "0", "1")


def _contents(path: Path) -> dict[PurePosixPath, bytes]:
    """Each file's bytes, by relative path. An archive is read in memory, never unpacked."""
    try:
        with explaining("read", path):
            if path.is_dir():
                return {
                    PurePosixPath(name): file.read_bytes() if _may_hold_text(file) else b""
                    for file in path.rglob("*")
                    if file.is_file() and not _is_litter(name := as_typed(file.relative_to(path).as_posix()))
                }
            found = _zip_contents(path) if path.suffix.lower() == ".zip" else _tar_contents(path)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise KerasentiError(
            f"{path} is damaged or has a password. Unpack it, and give the folder."
        ) from error
    return {PurePosixPath(name): data for name, data in found.items() if not _is_litter(name)}


def _may_hold_text(file: Path) -> bool:
    return file.suffix.lower() in (*_TABLES, ".txt", "")


def _is_litter(name: str) -> bool:
    return any(part.lower().startswith(_LITTER) for part in PurePosixPath(name).parts)


def _tar_contents(path: Path) -> dict[str, bytes]:
    with tarfile.open(path, encoding="utf-8", errors="replace") as archive:
        return {item.name: file.read() for item in archive if (file := archive.extractfile(item))}


def _zip_contents(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:  # Windows and macOS zip Chinese names without saying how.
        unmarked = [
            item.filename.encode("cp437") for item in archive.infolist() if not item.flag_bits & 0x800
        ]
    encoding = encoding_of(b"\n".join(unmarked), f"the names in {path}", "Unpack it, and give the folder.")
    with zipfile.ZipFile(path, metadata_encoding=encoding) as archive:
        return {item.filename: archive.read(item) for item in archive.infolist() if not item.is_dir()}


def _unwrapped(files: dict[PurePosixPath, bytes]) -> dict[PurePosixPath, bytes]:
    """The files in order, without any outer folders that only wrap the corpus."""
    while len(tops := {file.parts[0] for file in files}) == 1 and all(len(file.parts) > 1 for file in files):
        top = tops.pop()
        inside = {file.relative_to(top): data for file, data in files.items()}
        loose_texts = all(len(file.parts) == 1 and file.suffix.lower() == ".txt" for file in inside)
        if _names_part(top) or (loose_texts and not any(_names_part(file.stem) for file in inside)):
            break
        files = inside
    return dict(sorted(files.items(), key=lambda item: item[0].parts))

"""Corpora that are many files: a folder or archive, with a folder or file per class or per split."""

import io
from collections import defaultdict
from pathlib import Path, PurePosixPath

from kerasenti.datasets.corpus import Corpus
from kerasenti.datasets.file_names import SPLITS, class_in_name, split_in_name
from kerasenti.datasets.label_words import is_polarity_word, is_value, label_key
from kerasenti.datasets.reading import FileRows, Reader
from kerasenti.support.errors import KerasentiError
from kerasenti.tables.archives import folder_contents
from kerasenti.tables.decoding import check_damage, damage_notes, decode
from kerasenti.tables.limits import MAX_TEXT_LENGTH, too_long
from kerasenti.tables.table import TABLE_SUFFIXES

_Files = dict[PurePosixPath, bytes]

_LIST_SUFFIXES = (".txt", ".pos", ".neg")
_NO_CLASS = {"unsup", "unlabelled", "unlabeled"}


def read_folder(path: Path, reader: Reader) -> list[FileRows]:
    """Every text in a folder or archive, labelled by its folder, its file's name or its own column."""
    files = _unwrapped(folder_contents(path, (*TABLE_SUFFIXES, *_LIST_SUFFIXES, "")))
    has_class_folders = any(map(_class_folder, files))
    documents, tables, skipped = {}, {}, []
    for file, data in files.items():
        if _class_folder(file) and file.suffix.lower() in (".txt", "") and file.stem.lower() not in SPLITS:
            documents[file] = data
        elif data.strip() and _is_table(file, has_class_folders):
            tables[file] = data
        else:
            skipped.append(str(file))

    # One name such as test_drive.csv makes no split. Names of different parts do.
    split_by_names = len(set(map(split_in_name, tables)) - {None}) > 1
    parts = []
    for file, data in tables.items():
        split = _split_folder(file) or SPLITS.get(file.stem.lower())
        rows = reader.read(io.BytesIO(data), f"{path}/{file}", _file_class(file, reader))
        parts.append((split or (split_in_name(file) if split_by_names else None), rows))
    parts += _read_documents(path, documents, reader)
    if not parts:
        raise KerasentiError(f"{path} holds no texts. Give it a folder of .txt files per class, or tables.")
    if any(split for split, _ in parts):
        for split, rows in parts:
            if split is None:
                raise KerasentiError(
                    f"{rows.corpus.name} is in no part of the split. Move it to train, dev or test."
                )
            rows.corpus.split = [split] * len(rows.corpus)
    if skipped:
        parts[-1][1].corpus.notes.append(
            f"Files not read: {len(skipped):,}, such as {', '.join(skipped[:3])}."
        )
    return [rows for _, rows in parts]


def _read_documents(path: Path, files: _Files, reader: Reader) -> list[tuple[str | None, FileRows]]:
    """Files that are one text each, grouped by their part of the split and their class folder."""
    groups: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for file, data in files.items():
        text = decode(data, f"{path}/{file}", reader.encoding)
        if len(text.strip()) > MAX_TEXT_LENGTH:
            raise too_long(f"{path}/{file}")
        groups[_split_folder(file), _class_folder(file)].append(text)
    everything = "".join(text for texts in groups.values() for text in texts)
    check_damage(everything, str(path), reader.encoding)
    notes = ["Each file is one text, and its folder is its class.", *damage_notes(everything.count("\ufffd"))]
    parts = []
    for (split, folder), texts in groups.items():
        label = "" if folder.lower() in _NO_CLASS else folder
        labels = [] if reader.labelled is False else [label] * len(texts)
        parts.append((split, FileRows(Corpus(folder, texts, labels, notes=list(notes)))))
    return parts


def _class_folder(file: PurePosixPath) -> str:
    return next((folder for folder in file.parent.parts if folder.lower() not in SPLITS), "")


def _split_folder(file: PurePosixPath) -> str | None:
    return next((SPLITS[folder.lower()] for folder in file.parent.parts if folder.lower() in SPLITS), None)


def _file_class(file: PurePosixPath, reader: Reader) -> str | None:
    """The class of a table's rows, if they have no labels of their own."""
    folder = _class_folder(file)
    if is_polarity_word(folder) or label_key(folder) in reader.meanings:
        return folder
    if label_key(file.stem) in reader.meanings:
        return file.stem
    return class_in_name(file) or folder or (file.stem if is_value(file.stem) else None)


def _is_table(file: PurePosixPath, has_class_folders: bool) -> bool:
    """Whether a file holds many texts. A .txt file beside class folders is taken for remarks on them."""
    if file.suffix.lower() not in _LIST_SUFFIXES:
        return file.suffix.lower() in TABLE_SUFFIXES and not file.stem.startswith("dataset_info")
    remarks = has_class_folders or file.stem.lower().startswith(("readme", "licen", "说明"))
    return _names_a_part(file.stem) or not remarks


def _names_a_part(stem: str) -> bool:
    return stem.lower() in SPLITS or is_polarity_word(stem) or stem in ("-1", "0", "1")


def _unwrapped(files: _Files) -> _Files:
    """The files in order, without any outer folders that only wrap the corpus."""
    while len(tops := {file.parts[0] for file in files}) == 1 and all(len(file.parts) > 1 for file in files):
        top = tops.pop()
        inside = {file.relative_to(top): data for file, data in files.items()}
        loose_texts = all(len(file.parts) == 1 and file.suffix.lower() == ".txt" for file in inside)
        named = any(_names_a_part(file.stem) or class_in_name(file) or split_in_name(file) for file in inside)
        if _names_a_part(top) or (loose_texts and not named):
            break
        files = inside
    return dict(sorted(files.items(), key=lambda item: item[0].parts))

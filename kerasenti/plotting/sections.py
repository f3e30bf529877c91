"""The parts of a report, and the files that they are written to."""

import re
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.plotting.messages import sentences
from kerasenti.plotting.pages import is_page, write_text
from kerasenti.plotting.text_tables import Table, latex, markdown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WORD_FILE = "tables.docx"

# What marks a report's figures and tables. Version 0.1.0 drew PNGs at 170 dpi (0x1a25 dots a metre), and
# PDFs with no date.
_CORPUS = "(Corpus: |数据集：)".encode()
_MARKS = {
    ".png": rb"Software\x00kerasenti|pHYs\x00\x00\x1a\x25",
    ".pdf": rb"(?s)/Creator \(kerasenti\)|\A(?!.*/CreationDate).*/Creator \(Matplotlib",
    ".md": rb"(?s)\| ---.*" + _CORPUS,
    ".tex": rb"(?s)\A\\begin\{table\}.*" + _CORPUS,
}


@dataclass
class Section:
    """A figure, a table or both. The template `sections.html` shows a list of them.

    Attributes:
        name: The name of its files, without a suffix.
        draw: Makes the figure, inside `style.styled()`.
        note: The figure's caption.
        table_note: The note under the table.
        figure: The PNG file, once it has been written.
    """

    name: str
    title: str
    draw: "Callable[[], Figure] | None" = None
    table: Table | None = None
    note: str = ""
    table_note: str = ""
    figure: Path | None = None


def file_names(sections: Sequence[Section]) -> list[str]:
    """The files that `write_sections` will write."""
    figures = [f"{each.name}.{suffix}" for each in sections if each.draw for suffix in ("png", "pdf")]
    tables = [f"{each.name}.{suffix}" for each in sections if each.table for suffix in ("md", "tex")]
    return [*figures, *tables, WORD_FILE] if tables else figures


def is_report_file(path: Path) -> bool:
    """Whether a file's contents show that a report wrote it, for a folder with no record of its files."""
    if path.suffix == ".html":
        return is_page(path)
    if path.suffix == ".docx":
        with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as document:
            return b"Written by kerasenti" in document.read("docProps/core.xml")
    return path.suffix in _MARKS and re.search(_MARKS[path.suffix], path.read_bytes()) is not None


def write_sections(
    folder: Path,
    sections: Sequence[Section],
    source: str = "",
    captions: bool = True,
    also_in_word: Sequence[Section] = (),
) -> None:
    """Write each figure as PNG and PDF, each table as Markdown and LaTeX, and all tables as one Word file.

    Args:
        source: What was measured. It begins each caption and each table's note.
        captions: Whether figures carry their captions. A thesis sets its own.
        also_in_word: Sections that have their own files elsewhere. Their tables are added to the Word file.
    """
    from kerasenti.plotting import style, word

    tables = []
    for section in sections:
        if section.draw:
            with style.styled():
                figure = section.draw()
                if captions:
                    style.add_source(figure, sentences(source, section.note))
                section.figure, _pdf = style.save(figure, folder / section.name)
        if section.table:
            tables.append((section.table, section.title, sentences(source, section.table_note)))
            write_text(folder / f"{section.name}.md", markdown(*tables[-1]))
            write_text(folder / f"{section.name}.tex", latex(*tables[-1]))
    tables += [(each.table, each.title, each.table_note) for each in also_in_word if each.table]
    if tables:
        word.write_tables(folder / WORD_FILE, tables)

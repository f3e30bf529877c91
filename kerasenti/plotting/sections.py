"""The parts of a report, and the files that they are written to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.plotting.messages import sentences
from kerasenti.plotting.pages import write_text
from kerasenti.plotting.text_tables import Table, latex, markdown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WORD_FILE = "tables.docx"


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


def write_sections(
    folder: Path, sections: Sequence[Section], source: str = "", captions: bool = True
) -> None:
    """Write each figure as PNG and PDF, each table as Markdown and LaTeX, and all tables as one Word file.

    Args:
        source: What was measured. It begins each caption and each table's note.
        captions: Whether figures carry their captions. A thesis sets its own.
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
    if tables:
        word.write_tables(folder / WORD_FILE, tables)

"""Tables in a Word file, as a Chinese thesis sets them: three lines, a title above and a note below."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from rich.cells import cell_len

from kerasenti.plotting.labels import one_line
from kerasenti.plotting.messages import _
from kerasenti.plotting.text_tables import Table
from kerasenti.support.files import explaining, replacing

_THICK, _THIN = 1.5, 0.75  # Points: the top and bottom lines, and the line under the header.
_TEXT_WIDTH_CM = 17
_WIDEST_COLUMN = 30  # Characters. Longer cells wrap.
_LINE = 80  # Characters across the page. A table that needs more gets the smaller font.
# Each paragraph style's Chinese font, size, alignment, and space before and after, in points.
_STYLES = {
    "Table Title": ("黑体", 10.5, WD_ALIGN_PARAGRAPH.CENTER, 18, 6),
    "Table Text": ("宋体", 10.5, WD_ALIGN_PARAGRAPH.CENTER, 2, 2),
    "Table Text Small": ("宋体", 9, WD_ALIGN_PARAGRAPH.CENTER, 2, 2),
    "Table Note": ("宋体", 9, WD_ALIGN_PARAGRAPH.LEFT, 4, 6),
}


def write_tables(path: Path, tables: Sequence[tuple[Table, str, str]]) -> Path:
    """Write each `(table, title, note)` to one A4 document, numbered from 1."""
    document = _empty_document()
    for number, (table, title, note) in enumerate(tables, 1):
        heading = document.add_paragraph(f"{_('Table')} {number}  {one_line(title)}", "Table Title")
        heading.paragraph_format.keep_with_next = True
        _add_table(document, table)
        if note:
            document.add_paragraph(one_line(_("Note: {note}", note=note)), "Table Note")
    with explaining("write", path), replacing(path) as scratch:
        document.save(str(scratch))
    return path


def _empty_document() -> Any:
    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "", "Written by kerasenti"
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - _TEXT_WIDTH_CM) / 2)
    for name, (chinese_font, size, alignment, before, after) in _STYLES.items():
        style: Any = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size = "Times New Roman", Pt(size)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), chinese_font)
        style.element.rPr.append(_element("lang", eastAsia="zh-CN"))
        layout = style.paragraph_format
        layout.alignment, layout.line_spacing = alignment, 1
        layout.space_before, layout.space_after = Pt(before), Pt(after)
    return document


def _add_table(document: Any, table: Table) -> None:
    written = document.add_table(len(table), len(table[0]))
    written.alignment, written.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    # Word's schema puts the borders before the layout.
    layout = written._tbl.tblPr.find(qn("w:tblLayout"))
    layout.addprevious(_borders("tblBorders", top=_THICK, bottom=_THICK))
    needed = _characters_needed(table)
    widths = [Cm(_TEXT_WIDTH_CM * each / sum(needed)) for each in needed]
    for column, width in zip(written.columns, widths, strict=True):
        column.width = width
    style = document.styles["Table Text Small" if sum(needed) > _LINE else "Table Text"].style_id
    for number, (row, texts) in enumerate(zip(written.rows, table, strict=True)):
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        if number == 0:
            row._tr.trPr.append(_element("tblHeader"))  # Repeated on each page.
        for cell, text, width in zip(row.cells, texts, widths, strict=True):
            cell.width = width
            if number == 0:
                cell._tc.tcPr.append(_borders("tcBorders", bottom=_THIN))
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # By its id: python-docx searches every style for a name.
            paragraph.paragraph_format.keep_with_next = True
            paragraph.add_run(one_line(text))


def _characters_needed(table: Table) -> list[float]:
    """Each column's width: that of its longest cell, with margins. A header may take two lines."""
    return [
        3 + min(max(cell_len(header) / 2, 4, *map(cell_len, cells)), _WIDEST_COLUMN)
        for header, *cells in zip(*table, strict=True)
    ]


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _borders(tag: str, **points: float) -> Any:
    """python-docx has no borders of its own. Word measures them in eighths of a point."""
    borders = _element(tag)
    for side, thickness in points.items():
        borders.append(_element(side, val="single", sz=str(round(8 * thickness)), color="000000"))
    return borders

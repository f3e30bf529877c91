"""The report as one Excel workbook. Users' text is stored as text, so it never runs as a formula."""

from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from rich.cells import cell_len

from kerasenti.aspects import wording
from kerasenti.aspects.results import Overview, Summary
from kerasenti.aspects.wording import Share, Table, dimension_name, group_name
from kerasenti.plotting.labels import one_line
from kerasenti.plotting.messages import _, listed
from kerasenti.support.files import explaining, replacing

_WIDEST_COLUMN = 60
_BESIDE_A_NUMBER = Alignment(horizontal="left", indent=1)


def write_workbook(path: Path, summary: Summary, overview: Overview) -> None:
    book = Workbook()
    book.remove(book.worksheets[0])
    lines = [wording.source(summary), wording.coverage(overview), *wording.counting_notes(summary)]
    _add_sheet(book, _("Summary"), wording.share_table(overview), [*lines, *map(_, summary.notes)])
    _add_sheet(book, _("Complaints"), _complaints(summary, overview))
    _add_sheet(book, _("Quotations"), _quotations(summary, overview))
    if summary.by:
        _add_sheet(book, _("Groups"), wording.group_table(summary, overview))
    _add_sheet(book, _("Scores"), _scores(summary))
    if overview.trend:
        _add_sheet(book, _("Trend"), _trend(summary, overview))
    if overview.unmatched:
        _add_sheet(book, _("Unmatched complaints"), _unmatched(overview))
    with explaining("write", path), replacing(path) as scratch:
        book.save(scratch)


def _complaints(summary: Summary, overview: Overview) -> Table:
    header, *rows = wording.complaint_table(summary, overview)
    examples = [each.quotes[0].clause if each.quotes else "" for each in overview.complaints]
    return [[*header, _("Example")], *([*row, text] for row, text in zip(rows, examples, strict=True))]


def _quotations(summary: Summary, overview: Overview) -> Table:
    table: Table = [[_("Dimension"), _("Row"), _("Quotation")]]
    for each in overview.complaints:
        table += [[dimension_name(summary, each.subject), quote.row, quote.clause] for quote in each.quotes]
    return table


def _scores(summary: Summary) -> Table:
    table: Table = [[summary.by or _("Group"), _("Dimension"), _("Score"), _("95% interval, low")]]
    table[0] += [_("95% interval, high"), _("Mentions"), _("Reviews")]
    named = [(cell, _("overall")) for cell in summary.ranking]
    named += [(cell, dimension_name(summary, cell.dimension)) for cell in summary.scores]
    for cell, name in named:
        group = group_name(summary, cell.group)
        table.append([group, name, cell.score, cell.low, cell.high, cell.mentions, cell.reviews])
    return table


def _trend(summary: Summary, overview: Overview) -> Table:
    header, *rows = wording.trend_table(summary, overview)
    keys = [each.subject for each in overview.complaints]
    header += [_("Complaints: {dimension}", dimension=dimension_name(summary, key)) for key in keys]
    for row, period in zip(rows, overview.trend, strict=True):
        row += [period.complaints.get(key, 0) for key in keys]
    return [header, *rows]


def _unmatched(overview: Overview) -> Table:
    rows: Table = [
        [each.subject, each.reviews, listed(quote.clause for quote in each.quotes)]
        for each in overview.unmatched
    ]
    return [[_("Word"), _("Reviews"), _("Quotations")], *rows]


def _add_sheet(book: Workbook, title: str, table: Table, notes: list[str] | None = None) -> None:
    sheet = book.create_sheet(title)
    rows: Table = [*table, []]
    rows += [[note] for note in notes or []]
    for number, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                cell.value, cell.data_type = one_line(value), "s"
                cell.alignment = _BESIDE_A_NUMBER if column > 1 else Alignment()
            elif isinstance(value, float):
                cell.value = float(value)
                cell.number_format = "0.0%" if isinstance(value, Share) else "0.00"
            else:
                cell.value = value
    for heading, below in zip(sheet[1], sheet[2], strict=True):
        heading.font = Font(bold=True)
        if below.data_type != "s":
            heading.alignment = Alignment(horizontal="right")
    for column, texts in enumerate(zip(*wording.as_text(table), strict=True), start=1):
        width = min(max(map(cell_len, texts)), _WIDEST_COLUMN) + 3
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "A2"
    # On paper, a sheet is one page wide.
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0

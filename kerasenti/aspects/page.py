"""The report on product dimensions: its figures, and the page and workbook that gather them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from kerasenti.aspects import figures, wording
from kerasenti.aspects.folder import PAGE, STORED, WORKBOOK, figure_files, outputs
from kerasenti.aspects.results import Summary, read_summary
from kerasenti.aspects.scores import FEW_REVIEWS
from kerasenti.aspects.spreadsheet import write_workbook
from kerasenti.aspects.wording import score_table
from kerasenti.plotting import messages, style
from kerasenti.plotting.messages import _, sentences
from kerasenti.plotting.pages import write_page

__all__ = ["score_table", "write_report"]


def write_report(folder: Path, language: str | None = None) -> Path:
    """Draw the analysis that is stored in `folder`, and return the path of its page.

    By default, the language is the one that the analysis was made with.
    """
    summary = read_summary(folder)
    with messages.language(language or summary.language):
        drawings = _drawings(summary)
        names = [*figure_files(drawings), PAGE, *([WORKBOOK] if summary.overview else [])]
        files = outputs(folder, names)
        with files.writing():
            for name, (draw, note) in drawings.items():
                with style.styled():
                    figure = draw()
                    style.add_source(figure, sentences(wording.source(summary), note, *map(_, summary.notes)))
                    style.save(figure, folder / name)
            if summary.overview:
                write_workbook(folder / WORKBOOK, summary, summary.overview)
            _write_page(folder, summary)
        files.remove_stale(keep=[*STORED, *names])
    return folder / PAGE


def _drawings(summary: Summary) -> dict[str, tuple[Callable[[], Figure], str]]:
    """Each figure's name, with the function that draws it and its caption."""
    drawings: dict[str, tuple[Callable[[], Figure], str]] = {}
    hollow = _("A hollow point is based on fewer than {count} reviews.", count=FEW_REVIEWS)
    few = wording.few_note(summary)
    mentions = _("In brackets: the number of mentions.")
    for name, draw, limit, note in [
        ("ranking", figures.ranking, figures.MAX_ROWS, sentences(_("Lines: 95% interval."), mentions, few)),
        ("heatmap", figures.heat_map, figures.MAX_ROWS, sentences(mentions, few)),
        ("radar", figures.radar, figures.MAX_LINES, hollow if few else ""),
    ]:
        groups = figures.most_mentioned(summary, limit)
        lines = [_("Score: the mean of P(positive) − P(negative)."), note]
        if (total := len(summary.ranking)) > limit:
            lines.append(
                _("The {count} most mentioned of {total:,} groups are shown.", count=limit, total=total)
            )
        drawings[name] = partial(draw, summary, groups), sentences(*lines)
    if overview := summary.overview:
        note = _("A review counts once for each dimension that it complains about.")
        drawings["complaints"] = partial(figures.complaints, summary, overview), note
        if overview.trend:
            note = hollow if any(period.reviews < FEW_REVIEWS for period in overview.trend) else ""
            drawings["trend"] = partial(figures.trend, summary, overview), note
    return drawings


def _write_page(folder: Path, summary: Summary) -> None:
    detailed: dict[str, list] = {cell.group: [] for cell in figures.most_mentioned(summary, figures.MAX_ROWS)}
    for cell, clauses in zip(summary.scores, summary.telling, strict=True):
        if cell.group in detailed:
            detailed[cell.group].append((cell, clauses))
    write_page(
        folder / PAGE,
        "aspects.html",
        title=wording.title(summary),
        summary=summary,
        overview=summary.overview,
        warnings=sentences(*map(_, summary.notes)),
        notes=sentences(*wording.counting_notes(summary)),
        folder=folder,
        detailed=detailed,
        wording=wording,
        dimension=partial(wording.dimension_name, summary),
        group=partial(wording.group_name, summary),
    )

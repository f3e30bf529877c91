"""The report on product dimensions: figures, and the page that gathers them."""

from pathlib import Path

from kerasenti.aspects import figures
from kerasenti.aspects.results import Summary, read_summary
from kerasenti.aspects.scores import FEW_REVIEWS
from kerasenti.plotting import style
from kerasenti.plotting.pages import write_page

FEW_NOTE = f"* From fewer than {FEW_REVIEWS} reviews."


def score_table(summary: Summary) -> list[list[str]]:
    """A header, then each group's rank, overall score and score on each dimension."""
    cells = {(cell.group, cell.dimension): figures.shown(cell) for cell in summary.scores}
    return [["rank", summary.by or "group", "overall", *summary.dimensions]] + [
        [str(rank), whole.group, figures.shown(whole)]
        + [cells.get((whole.group, key), "") for key in summary.dimensions]
        for rank, whole in enumerate(summary.ranking, start=1)
    ]


def write_report(folder: Path) -> Path:
    """Draw the analysis that is stored in `folder`, and return the path of its page."""
    summary = read_summary(folder)
    source = f"Corpus: {summary.corpus}, {summary.reviews:,} reviews. Score: mean P(positive) - P(negative)."
    for name, (draw, limit, note) in figures.FIGURES.items():
        groups = figures.most_mentioned(summary, limit)
        lines = [source, note, FEW_NOTE * any(cell.few for cell in summary.scores), *summary.notes]
        if len(groups) < len(summary.ranking):
            lines.append(f"The {len(groups)} most mentioned of {len(summary.ranking):,} groups are shown.")
        with style.styled():
            figure = draw(summary, groups)
            style.add_source(figure, " ".join(filter(None, lines)))
            style.save(figure, folder / name)
    detailed: dict[str, list] = {cell.group: [] for cell in figures.most_mentioned(summary, figures.MAX_ROWS)}
    for cell, clauses in zip(summary.scores, summary.telling, strict=True):
        if cell.group in detailed:
            detailed[cell.group].append((cell, clauses))
    return write_page(
        folder / "report.html",
        "aspects.html",
        title=f"Dimensions of {summary.corpus}" + (f" by {summary.by}" if summary.by else ""),
        summary=summary,
        source=source,
        few_note=FEW_NOTE,
        figures={name: folder / f"{name}.png" for name in figures.FIGURES},
        detailed=detailed,
        shown=figures.shown,
    )

"""The names, notes and tables that the page, the workbook and the terminal share, in the current language."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from kerasenti.aspects.mentions import POLARITIES
from kerasenti.aspects.results import Overview, Summary
from kerasenti.aspects.reviews import BLANK
from kerasenti.aspects.scores import FEW_REVIEWS, Cell
from kerasenti.aspects.tallies import Tally
from kerasenti.plotting.messages import _, class_name, current_language

BEST_FIRST = POLARITIES[::-1]


class Share(float):
    """A number from 0 to 1 that is shown as a percentage."""


Value = str | int | float
Table = list[list[Value]]


def as_text(table: Table) -> list[list[str]]:
    def text(value: Value) -> str:
        if isinstance(value, Share):
            # A half rounds up, as in Excel, so that the page and the workbook agree.
            return f"{Decimal(str(value)).quantize(Decimal('0.001'), ROUND_HALF_UP):.1%}"
        if isinstance(value, float):
            return f"{value:+z.2f}"
        return f"{value:,}" if isinstance(value, int) else value

    return [[text(value) for value in row] for row in table]


def shown(cell: Cell) -> str:
    """A score, with an asterisk if it comes from few reviews."""
    return f"{cell.score:+z.2f}*" if cell.few else f"{cell.score:+z.2f}"


def dimension_name(summary: Summary, key: str) -> str:
    return summary.chinese.get(key, key) if current_language() == "zh" else key


def group_name(summary: Summary, group: str) -> str:
    if summary.by is None:
        return _("all")
    return _("(blank)") if group == BLANK else group


def title(summary: Summary) -> str:
    return _("What the reviews say: {corpus}", corpus=summary.corpus)


def source(summary: Summary) -> str:
    return _("Corpus: {corpus}, {reviews:,} reviews.", corpus=summary.corpus, reviews=summary.reviews)


def few_note(summary: Summary) -> str:
    if any(cell.few for cell in summary.scores):
        return _("* Based on fewer than {count} reviews.", count=FEW_REVIEWS)
    return ""


def coverage(overview: Overview) -> str:
    return _(
        "{share:.0%} of reviews ({covered:,} of {reviews:,}) mention at least one dimension (set: {name}).",
        share=overview.coverage,
        covered=overview.covered,
        reviews=overview.whole.reviews,
        name=overview.dimension_set,
    )


def counting_notes(summary: Summary) -> list[str]:
    """What was left out of the counts, and why."""
    if (overview := summary.overview) is None:
        return []
    notes = []
    if not overview.has_neutral:
        notes.append(_("The model has no neutral class, so it calls every review positive or negative."))
    if overview.empty:
        notes.append(_("Empty texts left out: {count:,}.", count=overview.empty))
    if overview.repeats:
        notes.append(_("Repeated texts left out: {count:,}.", count=overview.repeats))
    if silent := len(overview.groups) - len(summary.ranking):
        notes.append(_("Groups that mention no dimension, and so have no score: {count:,}.", count=silent))
    if overview.trend and (undated := summary.reviews - sum(period.reviews for period in overview.trend)):
        notes.append(_("Reviews with no readable date, left out of the trend: {count:,}.", count=undated))
    return notes


def share_table(overview: Overview) -> Table:
    whole = overview.whole
    rows: Table = [[class_name(name), getattr(whole, name), Share(whole.share(name))] for name in BEST_FIRST]
    return [[_("Polarity"), _("Reviews"), _("Share")], *rows]


def complaint_table(summary: Summary, overview: Overview) -> Table:
    table: Table = [[_("Dimension"), _("Complaints"), _("Share of reviews"), _("Praise")]]
    for each in overview.complaints:
        share = Share(each.reviews / overview.whole.reviews)
        table.append([dimension_name(summary, each.subject), each.reviews, share, each.praise])
    return table


def group_table(summary: Summary, overview: Overview) -> Table:
    """The groups in the order of the ranking. Those with no score come last."""
    ranks = {cell.group: rank for rank, cell in enumerate(summary.ranking)}
    groups = sorted(overview.groups, key=lambda group: ranks.get(group.name, len(ranks)))
    names = [group_name(summary, group.name) for group in groups]
    return _tally_table(summary, summary.by or _("Group"), names, groups)


def trend_table(summary: Summary, overview: Overview) -> Table:
    heading = {"day": _("Day"), "week": _("Week starting"), "month": _("Month")}[overview.every or "day"]
    names = [period.name[:7] if overview.every == "month" else period.name for period in overview.trend]
    return _tally_table(summary, heading, names, overview.trend)


def _tally_table(summary: Summary, heading: str, names: Sequence[str], tallies: Sequence[Tally]) -> Table:
    table: Table = [[heading, _("Reviews"), _("Positive"), _("Neutral"), _("Negative"), _("Main complaint")]]
    for name, each in zip(names, tallies, strict=True):
        main = ""
        if each.complaints:
            key = max(each.complaints, key=each.complaints.__getitem__)
            main = f"{dimension_name(summary, key)} ({each.complaints[key]:,})"
        table.append([name, each.reviews, *(Share(each.share(polarity)) for polarity in BEST_FIRST), main])
    return table


def score_table(summary: Summary) -> list[list[str]]:
    """A header, then each group's rank, overall score and score on each dimension."""
    cells = {(cell.group, cell.dimension): shown(cell) for cell in summary.scores}
    names = [dimension_name(summary, key) for key in summary.dimensions]
    table = [[_("rank"), summary.by or _("group"), _("overall"), *names]]
    for rank, whole in enumerate(summary.ranking, start=1):
        scores = [cells.get((whole.group, key), "") for key in summary.dimensions]
        table.append([str(rank), group_name(summary, whole.group), shown(whole), *scores])
    return table

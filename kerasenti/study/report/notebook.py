"""How a study's results show themselves in a notebook."""

from typing import TYPE_CHECKING, Any

from kerasenti.plotting import messages
from kerasenti.plotting.messages import _, sentences
from kerasenti.plotting.pages import render
from kerasenti.plotting.sections import Section
from kerasenti.study.report import factors, score_tables, titles, verdict_tables
from kerasenti.study.stats import verdicts
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support.errors import unknown

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def results_html(scores: StudyScores) -> str:
    with messages.language(scores.language):
        table = score_tables.score_table(scores, _("Configuration"), scores.labelled())
        sections = [
            Section("", "", table=table, table_note=sentences(titles.source(scores), *scores.failures))
        ]
        if scores.ablations:
            sections.append(Section("", "", table=verdict_tables.variant_table(scores)[0]))
        if judged := verdicts.verdicts(scores):
            table = verdict_tables.verdict_table(judged)
            sections.append(Section("", "", table=table, table_note=verdict_tables.verdict_note()))
        return render("sections.html", sections=sections)


def plot(scores: StudyScores, what: str, axes: "Axes | None" = None) -> "Axes":
    """Draw one of the report's plots on `axes`, or on a new pyplot figure."""
    from matplotlib import pyplot

    from kerasenti.plotting import style

    with messages.language(scores.language), style.styled():
        plots = _plots(scores)
        if what not in plots:
            raise unknown("plot", what, plots)
        draw, *arguments = plots[what]
        axes = draw(axes or pyplot.subplots(figsize=(5.6, 3.3))[1], scores, *arguments)
        style.restyle_text(axes)
    return axes


def _plots(scores: StudyScores) -> dict[str, Any]:
    """Each plot that the results allow: its function, and the arguments after the axes and the scores."""
    from kerasenti.study.report import (
        difference_plots,
        epoch_plots,
        factor_plots,
        probability_plots,
        search_plots,
    )

    plots: dict[str, Any] = {}
    if chosen := factors.representatives(scores):
        plots["calibration"] = (probability_plots.plot_calibration, chosen)
        if scores.positive is not None:
            plots["roc"] = (probability_plots.plot_roc, chosen, scores.positive)
            plots["precision-recall"] = (probability_plots.plot_precision_recall, chosen, scores.positive)
    if networks := factors.with_epochs(scores, chosen):
        plots |= {measure: (epoch_plots.plot_epochs, networks, measure) for measure in ("accuracy", "loss")}
    if scores.ablations:
        plots["variants"] = (difference_plots.plot_variants,)
    if scores.search:
        plots |= {"search": (search_plots.plot_progress,), "importance": (search_plots.plot_importance,)}
    swept = [factor for factor in scores.study["curves"] if factors.points(scores, factor)]
    return plots | {factor: (factor_plots.plot_factor, factor) for factor in swept}

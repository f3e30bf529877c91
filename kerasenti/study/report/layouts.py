"""A study's figures: their sizes, and what is drawn on each panel."""

from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kerasenti.study.report import difference_plots, factors, panels, probability_plots, search_plots
from kerasenti.study.report.epoch_plots import plot_epochs
from kerasenti.study.report.factor_plots import is_numeric, plot_factor
from kerasenti.study.report.verdict_tables import variant_differences
from kerasenti.study.stats import verdicts
from kerasenti.study.stats.scores import StudyScores

MAX_PANELS = 24

_WIDTH, _WIDTH_WITH_LEGEND, _HEIGHT = 5.6, 6.6, 3.3  # Inches.


def _single(plot: Callable[..., Axes], width: float, height: float, *arguments: object) -> Figure:
    figure, (axes,) = panels.grid(1, width, height)
    plot(axes, *arguments)
    return figure


def _height(rows: int) -> float:
    return min(1.3 + 0.3 * rows, 20)


def factor(scores: StudyScores, name: str) -> Figure:
    lines = factors.points(scores, name)
    height = _HEIGHT if is_numeric(lines) else _height(sum(map(len, lines.values())))
    return _single(plot_factor, _WIDTH if len(lines) == 1 else _WIDTH_WITH_LEGEND, height, scores, name)


def overview(scores: StudyScores, names: list[str], networks: factors.Labelled) -> Figure:
    figure, each = panels.grid(len(names) + (1 if networks else 0), 4, 2.6)
    for axes, name in zip(each, names, strict=False):
        plot_factor(axes, scores, name)
    if networks:
        plot_epochs(each[-1], scores, networks, "accuracy")
    return figure


def epochs(scores: StudyScores, networks: factors.Labelled) -> Figure:
    figure, both = panels.grid(2, 4, 3.2)
    for axes, measure in zip(both, ("accuracy", "loss"), strict=True):
        plot_epochs(axes, scores, networks, measure)
    return figure


def _by_class(plot: Callable[..., Axes], scores: StudyScores, chosen: factors.Labelled) -> Figure:
    """One panel for the positive class if there is one, and otherwise a panel for each class."""
    if scores.positive is not None:
        return _single(plot, 4.4, 3.8, scores, chosen, scores.positive)
    figure, each = panels.grid(min(len(scores.classes), MAX_PANELS), 3.2, 3)
    for target, axes in enumerate(each):
        plot(axes, scores, chosen, target)
    return figure


roc = partial(_by_class, probability_plots.plot_roc)
precision_recall = partial(_by_class, probability_plots.plot_precision_recall)


def calibration(scores: StudyScores, chosen: factors.Labelled) -> Figure:
    return _single(probability_plots.plot_calibration, _WIDTH_WITH_LEGEND, 3.6, scores, chosen)


def variants(scores: StudyScores) -> Figure:
    return _single(
        difference_plots.plot_variants, _WIDTH, _height(len(variant_differences(scores)) - 1), scores
    )


def search(scores: StudyScores) -> Figure:
    return _single(search_plots.plot_progress, _WIDTH_WITH_LEGEND, _HEIGHT, scores)


def importance(scores: StudyScores) -> Figure:
    assert scores.search
    return _single(search_plots.plot_importance, _WIDTH, _height(len(scores.search.importance)), scores)


def claims(judged: list[tuple[StudyScores, verdicts.Verdict]]) -> Figure:
    """The claims of one study, or of a paper's studies, which share their published figures."""
    tables = [scores.published for scores, _verdict in judged]
    published = [
        difference_plots.published_difference(verdict, [scores.published, *tables], scores.metric)
        for scores, verdict in judged
    ]
    return difference_plots.claims_figure([verdict for _scores, verdict in judged], published)

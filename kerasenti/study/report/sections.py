"""Which figures and tables a study gets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.settings import shown
from kerasenti.study.report import factors
from kerasenti.study.report import score_tables as tables
from kerasenti.study.report.verdict_tables import VERDICT_NOTE, comparison_table, verdict_table
from kerasenti.study.results import Results
from kerasenti.study.stats import verdicts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_PANELS = 24
_PERCENTAGES = "Percentages; ± is half the 95% interval."


@dataclass
class Section:
    name: str
    title: str
    draw: "Callable[[], Figure] | None" = None
    table: tables.Table | None = None
    note: str = ""
    table_note: str = ""
    figure: Path | None = None


def finished_labels(results: Results) -> list[tuple[str, int]]:
    return [(label, number) for label, number in results.labelled() if results.runs[number]]


def representatives(results: Results) -> list[tuple[str, int]]:
    """For each model, the configuration that most curves pass through. Scores play no part in the choice."""
    crossings = [
        n for curve in results.study["curves"].values() for series in curve.values() for _, n in series
    ]
    chosen: dict[str, int] = {}
    for _, number in sorted(finished_labels(results), key=lambda each: -crossings.count(each[1])):
        chosen.setdefault(results.configurations[number]["model"], number)
    return sorted(chosen.items(), key=lambda each: each[1])


def with_epochs(results: Results, chosen: list[tuple[str, int]]) -> list[tuple[str, int]]:
    return [(label, n) for label, n in chosen if all(run.history for run in results.runs[n].values())]


def _subject(results: Results, chosen: list[tuple[str, int]]) -> str:
    """For a figure's note: a lone model's name, and where the chosen stand on the curves."""
    varied = [
        f"{name}={shown(settings[name])}"
        for settings in (results.configurations[number]["settings"] for _, number in chosen)
        for name in results.study["curves"]
        if name in settings
    ]
    parts = [model for model, _ in chosen if len(chosen) == 1] + list(dict.fromkeys(varied))
    return f"Shown: {', '.join(parts)}. " if parts else ""


def sections_of(results: Results) -> list[Section]:
    from kerasenti.study.report import curves, panels

    single = len(results.configurations[0]["runs"]) == 1
    interval = "Whiskers: 95% interval " + ("over the test rows." if single else "across folds.")
    swept = {
        factor: lines for factor in results.study["curves"] if (lines := factors.points(results, factor))
    }
    chosen = representatives(results)
    networks = with_epochs(results, chosen)

    def factor_figure(factor: str) -> "Figure":
        bars = sum(point.place is None for series in swept[factor].values() for point in series)
        width = 5.6 if len(swept[factor]) == 1 else 7
        figure, (axes,) = panels.grid(1, width, min(max(3.3, 1.3 + 0.3 * bars), 20))
        curves.plot_factor(axes, results, factor)
        return figure

    def epoch_figure() -> "Figure":
        figure, both = panels.grid(2, 4, 3.2)
        for axes, measure in zip(both, ("accuracy", "loss"), strict=True):
            curves.plot_epochs(axes, results, networks, measure)
        return figure

    def overview() -> "Figure":
        figure, each = panels.grid(len(swept) + bool(networks), 4, 2.6)
        for axes, factor in zip(each, swept, strict=False):
            curves.plot_factor(axes, results, factor)
        if networks:
            curves.plot_epochs(each[-1], results, networks, "accuracy")
        return figure

    def calibration_figure() -> "Figure":
        figure, (axes,) = panels.grid(1, 6.4, 3.6)
        curves.plot_calibration(axes, results, chosen)
        return figure

    sections = []
    if judged := verdicts.verdicts(results):
        sections.append(Section("verdicts", "Claims", table=verdict_table(judged), table_note=VERDICT_NOTE))
    for factor, lines in swept.items():
        rows = [
            (", ".join(filter(None, (p.label, name))), p.number)
            for name, series in lines.items()
            for p in series
        ]
        title = factors.title(factor)
        table, draw = tables.score_table(results, title, rows), partial(factor_figure, factor)
        sections.append(Section(f"sweep-{factor}", title, draw, table, interval, _PERCENTAGES))
        if factor == results.published.factor and results.published.values:
            values = [shown(point.value) for series in lines.values() for point in series]
            sections[-1].table = tables.beside_published(table, values, results.published)
            sections[-1].table_note += f" Published: {results.published.label}. {results.published.note}"
    if len(swept) > 1 and all(len(lines) == 1 for lines in swept.values()):
        sections.append(Section("overview", "Overview", overview, note=interval))
    if networks:
        note = (
            f"{_subject(results, networks)}The test curve is for display: no epoch is chosen by it. "
            "Training scores are with dropout on."
        )
        table, table_note = tables.epoch_table(results, networks), "Test accuracy, in percent."
        sections.append(
            Section("epochs", "Accuracy and loss per epoch", epoch_figure, table, note, table_note)
        )
    if chosen:
        note = f"{_subject(results, chosen)}Test rows of all folds."
        matrices = partial(panels.confusion_grid, results, chosen[:_MAX_PANELS])
        sections.append(Section("confusion", "Confusion matrices", matrices, note=note))
        note += " ECE is the expected calibration error, over ten bins."
        sections.append(Section("calibration", "Reliability", calibration_figure, note=note))
    if compared := verdicts.against_the_highest(results):
        note = (
            f"Points of accuracy ({compared[0].difference.test}). Intervals and p-values are corrected "
            "for every pair on the same curve (Bonferroni)."
        )
        sections.append(Section("comparisons", "Comparisons", None, comparison_table(compared), "", note))
    if clouds := [cloud for cloud in results.study["clouds"] if cloud["words"]][:_MAX_PANELS]:
        note = "A word's size follows the reviews that hold it; for a class, those beyond the class's share."
        sections.append(Section("words", "Word clouds", partial(panels.word_clouds, clouds), note=note))
    unseen = " Unseen scores leave out the test rows that also occur in training."
    note = _PERCENTAGES + unseen * results.may_leak
    table = tables.score_table(results, "Configuration", results.labelled())
    return [*sections, Section("summary", "All configurations", table=table, table_note=note)]

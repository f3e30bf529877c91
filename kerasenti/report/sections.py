"""Which figures and tables a study gets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.report import factors, tables
from kerasenti.report.verdicts import VERDICT_NOTE, comparison_table, verdict_table
from kerasenti.settings import shown
from kerasenti.study import verdicts
from kerasenti.study.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_PANELS = 24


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
    models = [each["model"] for each in results.configurations]
    return [
        (model if models.count(model) == 1 else _full_label(results, number), number)
        for model, number in sorted(chosen.items(), key=lambda each: each[1])
    ]


def with_epochs(results: Results, chosen: list[tuple[str, int]]) -> list[tuple[str, int]]:
    return [(label, n) for label, n in chosen if all(run.history for run in results.runs[n].values())]


def _full_label(results: Results, number: int) -> str:
    each = results.configurations[number]
    varied = [
        f"{name}={shown(each['settings'][name])}"
        for name in results.study["curves"]
        if name in each["settings"]
    ]
    return ", ".join([each["model"], *varied])


def sections_of(results: Results) -> list[Section]:
    from kerasenti.report import curves, panels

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
        table = tables.score_table(results, factors.title(factor), rows)
        sections.append(
            Section(f"sweep-{factor}", factors.title(factor), partial(factor_figure, factor), table, interval)
        )
        if factor == results.published.factor and results.published.values:
            values = [shown(point.value) for series in lines.values() for point in series]
            sections[-1].table = tables.beside_published(table, values, results.published)
            sections[-1].table_note = f"Published: {results.published.label}. {results.published.note}"
    if len(swept) > 1 and all(len(lines) == 1 for lines in swept.values()):
        sections.append(Section("overview", "Overview", overview, note=interval))
    if networks:
        subject = f"{networks[0][0]}. " if len(networks) == 1 else ""
        note = (
            f"{subject}The test curve is for display: no epoch is chosen by it. "
            "Training scores are with dropout on."
        )
        sections.append(Section("epochs", "Accuracy and loss per epoch", epoch_figure, note=note))
    if chosen:
        alone = len(chosen) == 1
        titled = [
            (results.configurations[n]["model"] if alone else label, n) for label, n in chosen[:_MAX_PANELS]
        ]
        note = (f"{chosen[0][0]}. " if alone else "") + "Test rows of all folds."
        sections.append(
            Section(
                "confusion", "Confusion matrices", partial(panels.confusion_grid, results, titled), note=note
            )
        )
        note = "Test rows of all folds, in ten bins. ECE is the expected calibration error."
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
    note = "Percentages; ± is half the 95% interval." + unseen * results.may_leak
    table = tables.score_table(results, "Configuration", results.labelled())
    return [*sections, Section("summary", "All configurations", table=table, table_note=note)]

"""A study's report: `results.csv`, figures, tables and the page that gathers them."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.datasets import write_table
from kerasenti.digests import digest
from kerasenti.report import factors, tables
from kerasenti.report.pages import write_page, write_text
from kerasenti.settings import shown
from kerasenti.study.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Records what was last drawn and from what, so that a rerun need not draw, and leaves nothing stale.
_DRAWN = ".drawn.json"
_MAX_PANELS = 24


@dataclass
class _Section:
    name: str
    title: str
    draw: "Callable[[], Figure] | None" = None
    table: tables.Table | None = None
    note: str = ""
    figure: Path | None = None


def write_report(results: Results, only_if_changed: bool = False) -> None:
    folder = results.folder
    state = digest(
        results.study, [[(fold, run.seconds) for fold, run in runs.items()] for runs in results.runs]
    )
    drawn_state, drawn = "", []
    with suppress(OSError, ValueError):
        drawn_state, drawn = json.loads((folder / _DRAWN).read_text(encoding="utf-8"))
    if only_if_changed and drawn_state == state and all((folder / name).exists() for name in drawn):
        return
    from kerasenti.report import style

    write_text(folder / _DRAWN, json.dumps(["", drawn]))
    write_table(folder / "results.csv", *results.table(), for_excel=False)
    written, source, sections = [folder / "results.csv"], _source(results), _sections(results)
    for section in sections:
        if section.draw:
            with style.styled():
                figure = section.draw()
                style.add_source(figure, f"{source} {section.note}")
                written += style.save(figure, folder / section.name)
            section.figure = folder / f"{section.name}.png"
        if section.table:
            caption = f"{section.title}, in percent. {source}"
            written.append(write_text(folder / f"{section.name}.md", tables.markdown(section.table, caption)))
            written.append(write_text(folder / f"{section.name}.tex", tables.latex(section.table, caption)))
    page = write_page(
        folder / "report.html",
        "study.html",
        title=f"Study: {results.study['name']}",
        study=results.study,
        source=source,
        headline=_headline(results),
        sections=[section for section in sections if section.name != "overview"],
        settings=_settings(results),
        unfinished=results.unfinished,
        failures=results.failures,
    )
    names = [path.name for path in (*written, page)]
    for stale in set(drawn) - set(names):
        (folder / Path(stale).name).unlink(missing_ok=True)
    write_text(folder / _DRAWN, json.dumps([state, names]))


def _source(results: Results) -> str:
    study = results.study
    return f"Corpus: {study['corpus']}, {sum(study['labels'].values()):,} rows; {study['protocol_text']}."


def _finished(results: Results) -> list[tuple[str, int]]:
    return [(label, number) for label, number in results.labelled() if results.runs[number]]


def _headline(results: Results) -> str:
    if not (finished := _finished(results)):
        return ""
    label, number = max(finished, key=lambda each: results.estimate(each[1]).mean)
    best = results.estimate(number)
    score = f"{best.mean:.2%} (95% interval {best.low:.1%} to {best.high:.1%})"
    if len(finished) == 1:
        return f"Accuracy of {label}: {score}."
    return (
        f"Highest mean accuracy: {label}, {score}. Being the highest of {len(finished)}, "
        "it flatters a little."
    )


def _settings(results: Results) -> dict[str, list[str]]:
    values: dict[str, dict[str, None]] = {}
    for each in results.configurations:
        for name, value in {"model": each["model"], **each["settings"]}.items():
            values.setdefault(name, {})[shown(value)] = None
    return {name: list(distinct) for name, distinct in values.items()}


def _representatives(results: Results) -> list[tuple[str, int]]:
    """For each model, the configuration that most curves pass through. Scores play no part in the choice."""
    crossings = [
        n for curve in results.study["curves"].values() for series in curve.values() for _, n in series
    ]
    chosen: dict[str, int] = {}
    for _, number in sorted(_finished(results), key=lambda each: -crossings.count(each[1])):
        chosen.setdefault(results.configurations[number]["model"], number)
    models = [each["model"] for each in results.configurations]
    return [
        (model if models.count(model) == 1 else _full_label(results, number), number)
        for model, number in sorted(chosen.items(), key=lambda each: each[1])
    ]


def _full_label(results: Results, number: int) -> str:
    each = results.configurations[number]
    varied = [
        f"{name}={shown(each['settings'][name])}"
        for name in results.study["curves"]
        if name in each["settings"]
    ]
    return ", ".join([each["model"], *varied])


def _sections(results: Results) -> list[_Section]:
    from kerasenti.report import curves, panels

    single = len(results.configurations[0]["runs"]) == 1
    interval = "Whiskers: 95% interval " + ("over the test rows." if single else "across folds.")
    swept = {
        factor: lines for factor in results.study["curves"] if (lines := factors.points(results, factor))
    }
    chosen = _representatives(results)
    networks = [(label, n) for label, n in chosen if all(run.history for run in results.runs[n].values())]

    def factor_figure(factor: str) -> "Figure":
        bars = sum(point.place is None for series in swept[factor].values() for point in series)
        figure, (axes,) = panels.grid(
            1, 5.2 if len(swept[factor]) == 1 else 7, min(max(3.1, 0.9 + 0.3 * bars), 20)
        )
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

    sections = []
    for factor, lines in swept.items():
        rows = [
            (", ".join(filter(None, (p.label, name))), p.number)
            for name, series in lines.items()
            for p in series
        ]
        table = tables.score_table(results, factors.title(factor), rows)
        sections.append(
            _Section(
                f"sweep-{factor}", factors.title(factor), partial(factor_figure, factor), table, interval
            )
        )
    if len(swept) > 1 and all(len(lines) == 1 for lines in swept.values()):
        sections.append(_Section("overview", "Overview", overview, note=interval))
    if networks:
        subject = f"{networks[0][0]}. " if len(networks) == 1 else ""
        note = (
            f"{subject}The test curve is for display: no epoch is chosen by it. "
            "Training scores are with dropout on."
        )
        sections.append(_Section("epochs", "Accuracy and loss per epoch", epoch_figure, note=note))
    if chosen:
        alone = len(chosen) == 1
        titled = [
            (results.configurations[n]["model"] if alone else label, n) for label, n in chosen[:_MAX_PANELS]
        ]
        note = (f"{chosen[0][0]}. " if alone else "") + "Test rows of all folds."
        sections.append(
            _Section(
                "confusion", "Confusion matrices", partial(panels.confusion_grid, results, titled), note=note
            )
        )
    if clouds := [cloud for cloud in results.study["clouds"] if cloud["words"]][:_MAX_PANELS]:
        note = "A word's size follows the reviews that hold it; for a class, those beyond the class's share."
        sections.append(_Section("words", "Word clouds", partial(panels.word_clouds, clouds), note=note))
    unseen = " Unseen scores leave out the test rows that also occur in training."
    note = "Percentages; ± is half the 95% interval." + unseen * (results.study["protocol"] == "official")
    table = tables.score_table(results, "Configuration", results.labelled())
    return [*sections, _Section("summary", "All configurations", table=table, note=note)]

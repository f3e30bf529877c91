"""A study's report: `results.csv`, figures, tables and the page that gathers them."""

import json
from contextlib import suppress
from pathlib import Path

from kerasenti.datasets import write_table
from kerasenti.plotting.pages import write_page, write_text
from kerasenti.settings import shown
from kerasenti.study.report import score_tables as tables
from kerasenti.study.report.sections import finished_labels, sections_of
from kerasenti.study.results import Results
from kerasenti.support.digests import digest

# Records what was last drawn and from what, so that a rerun need not draw, and leaves nothing stale.
_DRAWN = ".drawn.json"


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
    from kerasenti.plotting import style

    write_text(folder / _DRAWN, json.dumps(["", drawn]))
    write_table(folder / "results.csv", *results.table(), for_excel=False)
    written, source, sections = [folder / "results.csv"], results.source, sections_of(results)
    for section in sections:
        if section.draw:
            with style.styled():
                figure = section.draw()
                style.add_source(figure, f"{source} {section.note}")
                written += style.save(figure, folder / section.name)
            section.figure = folder / f"{section.name}.png"
        if section.table:
            caption = f"{section.title}. {source} {section.table_note}"
            written += tables.write(folder / section.name, section.table, caption.strip())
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


def _headline(results: Results) -> str:
    if not (finished := finished_labels(results)):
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

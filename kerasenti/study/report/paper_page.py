"""A replication's page: the verdicts, and the figures and tables of all its studies."""

from dataclasses import dataclass, replace
from pathlib import Path

from kerasenti.aspects import page as aspects
from kerasenti.aspects.results import SUMMARY, Summary, read_summary
from kerasenti.plotting.pages import write_page
from kerasenti.study.report import score_tables as tables
from kerasenti.study.report.sections import Section, sections_of
from kerasenti.study.report.verdict_tables import VERDICT_NOTE, verdict_table
from kerasenti.study.results import Results
from kerasenti.study.run import store
from kerasenti.study.spec.paper import BRANDS, DESCRIPTION, Paper
from kerasenti.study.stats import verdicts

_ONLY_IN_A_STUDY = ("verdicts", "overview", "calibration", "comparisons", "summary")
_QUICK = " The quick scale shows the method on a small sample: its verdicts say little about the paper."


@dataclass(frozen=True)
class Replicated:
    """What a replication's folder holds. A study that has not begun is absent from `studies`."""

    folder: Path
    scale: str
    paper: Paper
    studies: dict[str, Results]
    brands: Summary | None

    @property
    def verdicts(self) -> list[verdicts.Verdict]:
        return [verdict for results in self.studies.values() for verdict in verdicts.verdicts(results)]

    @property
    def unfinished(self) -> list[str]:
        return [s for s in self.paper.studies if s not in self.studies or self.studies[s].unfinished]


def read_replicated(folder: Path) -> Replicated:
    stored = store.read_description(folder, DESCRIPTION)
    paper = Paper(**stored["paper"])
    studies = {name: Results(folder / name) for name in paper.studies if (folder / name / "runs").exists()}
    brands = read_summary(folder / BRANDS) if (folder / BRANDS / SUMMARY).exists() else None
    return Replicated(folder, stored["scale"], paper, studies, brands)


def _together(title: str, studies: dict[str, Results]) -> Section:
    table = [["Study", "Model", "Accuracy", "Precision", "Recall", "F1", "Published accuracy"]]
    for name, results in studies.items():
        for model, *scores in tables.score_table(results, "", results.labelled())[1:]:
            published = results.published.values.get(model, {}).get("accuracy", "")
            table.append([name, model, *scores[:4], str(published)])
    if not any(row[-1] for row in table[1:]):
        table = [row[:-1] for row in table]
    sources = " ".join(f"{name}: {results.source}" for name, results in studies.items())
    return Section("-and-".join(studies), title, table=table, table_note=sources)


def write_report(replicated: Replicated) -> Replicated:
    """The studies' own figures must have been drawn."""
    folder, paper, studies = replicated.folder, replicated.paper, replicated.studies
    sources = " ".join(dict.fromkeys(each.source for each in studies.values() if each.study["claims"]))
    note = f"{VERDICT_NOTE} {sources}" + _QUICK * (replicated.scale == "quick")
    sections = [Section("verdicts", "Claims", table=verdict_table(replicated.verdicts), table_note=note)]
    for title, names in paper.together.items():
        if set(names) <= studies.keys():
            sections.append(_together(title, {name: studies[name] for name in names}))
    for section in sections:
        tables.write(folder / section.name, section.table or [], f"{section.title}. {section.table_note}")
    for name, results in studies.items():
        # A study of one configuration is told by the tables above, unless it has claims about its epochs.
        for section in sections_of(results) if results.study["claims"] or results.study["curves"] else ():
            if section.name not in _ONLY_IN_A_STUDY:
                figure = results.folder / f"{section.name}.png"
                sections.append(replace(section, title=f"{name}: {section.title}", figure=figure))
    if replicated.brands:
        figure, table = folder / BRANDS / "heatmap.png", aspects.score_table(replicated.brands)
        sections.append(Section(BRANDS, "Brands by dimension", table=table, figure=figure))
    write_page(
        folder / "report.html",
        "paper.html",
        title=f"{paper.title}, replicated at the {replicated.scale} scale",
        replicated=replicated,
        sections=sections,
    )
    return replicated

"""A replication's page: the verdicts, and the figures and tables of all its studies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from kerasenti.aspects.results import Summary
from kerasenti.aspects.wording import score_table as brand_table
from kerasenti.plotting import messages
from kerasenti.plotting.messages import _, sentences, stored
from kerasenti.plotting.pages import write_page
from kerasenti.plotting.sections import WORD_FILE, Section, file_names, is_report_file, write_sections
from kerasenti.study.report import score_tables, titles
from kerasenti.study.report.study_page import PAGE, report_outputs
from kerasenti.study.spec.paper import BRANDS, DESCRIPTION, Paper
from kerasenti.study.stats import verdicts
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support import metrics

# A study's other sections are only on its own page.
_SHARED = ("sweep-", "variants", "search", "epochs", "confusion", "words")


@dataclass(frozen=True)
class Replicated:
    """What a replication's folder holds. A study that has not begun is absent from `studies`."""

    folder: Path
    scale: str
    paper: Paper
    studies: Mapping[str, StudyScores]
    brands: Summary | None
    language: str = "en"
    captions: bool = True

    @property
    def verdicts(self) -> list[verdicts.Verdict]:
        return [verdict for scores in self.studies.values() for verdict in verdicts.verdicts(scores)]

    @property
    def unfinished(self) -> list[str]:
        studies = self.studies
        return [name for name in self.paper.studies if name not in studies or studies[name].unfinished]


def possible_files(paper: Paper) -> list[str]:
    """Every file that the report may write into the replication's own folder."""
    tables = ["verdicts", *("-and-".join(names) for names in paper.together.values())]
    names = [f"{name}.{suffix}" for name in tables for suffix in ("md", "tex")]
    return [PAGE, WORD_FILE, "verdicts.png", "verdicts.pdf", *names]


def write_report(replicated: Replicated) -> Replicated:
    """Write the replication's own files. Its studies' reports must have been written."""
    folder = replicated.folder
    with messages.language(replicated.language):
        own, borrowed = list(_own_sections(replicated)), list(_studies_sections(replicated))
        names = [PAGE, WORD_FILE, *file_names(own)]
        outputs = report_outputs("replicate", folder, names, DESCRIPTION, is_report_file)
        with outputs.writing():
            write_sections(folder, own, captions=replicated.captions, also_in_word=borrowed)
            write_page(
                folder / PAGE,
                "paper.html",
                title=_title(replicated),
                replicated=replicated,
                sources={name: titles.source(scores) for name, scores in replicated.studies.items()},
                sections=[*own, *borrowed],
            )
        outputs.remove_stale(keep=[*names, DESCRIPTION])
    return replicated


def _title(replicated: Replicated) -> str:
    if scale := {"quick": _("quick"), "full": _("full")}.get(replicated.scale):
        return _("{paper}, replicated at the {scale} scale", paper=replicated.paper.title, scale=scale)
    return _("{paper}, replicated", paper=replicated.paper.title)


def _own_sections(replicated: Replicated) -> Iterator[Section]:
    from kerasenti.study.report.contents import claim_sections

    studies = replicated.studies
    notes = list(dict.fromkeys(titles.source(each) for each in studies.values() if each.study["claims"]))
    if replicated.scale == "quick":
        notes.append(
            _("The quick scale shows the method on a small sample. Do not use it to judge the paper.")
        )
    for section in claim_sections(studies.values()):
        caption, table_note = (sentences(own, *notes) for own in (section.note, section.table_note))
        yield replace(section, note=caption, table_note=table_note)
    for title, names in replicated.paper.together.items():
        if set(names) <= studies.keys():
            yield _side_by_side(stored(title), {name: studies[name] for name in names})


def _side_by_side(title: str, studies: Mapping[str, StudyScores]) -> Section:
    """The studies' scores in one table. Where they differ in what F1 means, each gets a header row."""
    table, header = [], None
    for name, scores in studies.items():
        headings = [titles.score_title(scores, score) for score in metrics.SCORES]
        if headings != header:
            header = headings
            table.append([_("Study"), _("Model"), *headings, _("Published accuracy")])
        for label, number in scores.labelled():
            if scores.runs[number]:
                cells = [score_tables.with_interval(scores, number, "accuracy")]
                cells += [
                    score_tables.percent(fmean(scores.fold_scores(number, s))) for s in metrics.SCORES[1:]
                ]
                published = scores.published.values.get(label, {}).get("accuracy", "")
                table.append([name, titles.label_title(label), *cells, str(published)])
    if not any(row[-1] for row in table[1:]):
        table = [row[:-1] for row in table]
    sources = [_("{name}: {text}", name=name, text=titles.source(scores)) for name, scores in studies.items()]
    return Section("-and-".join(studies), title, table=table, table_note=sentences(*sources))


def _studies_sections(replicated: Replicated) -> Iterator[Section]:
    from kerasenti.study.report.contents import sections_of

    for name, scores in replicated.studies.items():
        if not scores.study["claims"] and not scores.study["curves"]:
            continue  # Its one score is in a table of `together`.
        for section in sections_of(scores):
            if section.name.startswith(_SHARED):
                yield replace(
                    section,
                    title=_("{title} (study {name})", title=section.title, name=name),
                    figure=scores.folder / f"{section.name}.png",
                    table_note=sentences(titles.source(scores), section.table_note) if section.table else "",
                )
    if replicated.brands:
        figure, table = replicated.folder / BRANDS / "heatmap.png", brand_table(replicated.brands)
        yield Section(BRANDS, _("Brands by dimension"), table=table, figure=figure)

"""A study's report: `results.csv`, figures, tables and the page that gathers them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from kerasenti.datasets import write_table
from kerasenti.plotting import messages
from kerasenti.plotting.messages import _
from kerasenti.plotting.pages import write_page
from kerasenti.plotting.sections import WORD_FILE, file_names, is_report_file, write_sections
from kerasenti.settings.showing import shown
from kerasenti.study.report import titles
from kerasenti.study.run.store import DESCRIPTION
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support.digests import digest
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import Outputs

PAGE = "report.html"
RESULTS = "results.csv"

# The study's runner writes these, under the same command's name.
_RUNNERS_FILES = (DESCRIPTION, "errors.csv")
_FIGURES = ("overview", "importance", "confusion", "roc", "precision-recall", "calibration", "words")
_TABLES = ("comparisons", "per-class", "summary")
_BOTH = ("verdicts", "variants", "search", "epochs")


def possible_files(factors: Iterable[str]) -> list[str]:
    """Every file that the report of a study with these factors may write."""
    both = [*_BOTH, *(f"sweep-{factor}" for factor in factors)]
    figures = [f"{name}.{suffix}" for name in (*both, *_FIGURES) for suffix in ("png", "pdf")]
    tables = [f"{name}.{suffix}" for name in (*both, *_TABLES) for suffix in ("md", "tex")]
    return [PAGE, RESULTS, WORD_FILE, *figures, *tables]


def is_study_file(path: Path) -> bool:
    """Whether a file's contents show that a study's report wrote it."""
    if path.name != RESULTS:
        return is_report_file(path)
    with path.open("rb") as file:
        header = file.readline(100_000)
    return header.startswith(b"model,") and b",fold,accuracy,precision,recall,f1," in header


def report_outputs(
    command: str, folder: Path, names: list[str], store: str, recognise: Callable[[Path], bool]
) -> Outputs:
    """A report's files. If the folder has no ledger, as in a clone, the new one also lists the `store` file.

    Otherwise `command` would later take that file for the user's, and refuse to run in the folder again.
    """
    adopting = Outputs(command, folder, [store, *names], recognise=lambda f: f.name == store or recognise(f))
    with suppress(KerasentiError), adopting.writing():
        pass
    return Outputs(command, folder, names, recognise=recognise)


def write_report(scores: StudyScores, only_if_changed: bool = False) -> None:
    """Write the report into the study's folder, in its language.

    Args:
        only_if_changed: Do nothing if the folder already has the whole report of these runs.
    """
    from kerasenti.study.report.contents import sections_of  # Imports matplotlib, which takes a while.

    folder = scores.folder
    runs = [[(key, run.seconds) for key, run in runs.items()] for runs in scores.runs]
    state = digest(scores.study, runs, scores.language, scores.captions)
    with messages.language(scores.language):
        sections, source = sections_of(scores), titles.source(scores)
        names = [PAGE, RESULTS, *file_names(sections)]
        whole = all((folder / name).is_file() for name in names)
        if only_if_changed and whole and state.encode() in (folder / PAGE).read_bytes():
            return
        outputs = report_outputs("study", folder, names, DESCRIPTION, is_study_file)
        with outputs.writing():
            (folder / PAGE).unlink(missing_ok=True)  # The page is written last, and marks a whole report.
            write_table(folder / RESULTS, *scores.table(), for_excel=False)
            write_sections(folder, sections, source, scores.captions)
            write_page(
                folder / PAGE,
                "study.html",
                title=_("Study: {name}", name=scores.study["name"]),
                state=state,
                scores=scores,
                source=source,
                headline=_headline(scores),
                sections=[section for section in sections if section.name != "overview"],
                settings=_settings(scores),
            )
        outputs.remove_stale(keep=[*names, *_RUNNERS_FILES])


def _headline(scores: StudyScores) -> str:
    if (number := scores.best_number) is None:
        return ""
    best, count = scores.estimate(number), sum(1 for runs in scores.runs if runs)
    headline = _(
        "{label}: {score} {mean:.2%} (95% confidence interval {low:.1%} to {high:.1%}).",
        label=titles.label_title(scores.configurations[number]["label"]),
        score=titles.score_title(scores),
        mean=best.mean,
        low=best.low,
        high=best.high,
    )
    if count == 1:
        return headline
    caution = _(
        "It is the best of {count} configurations, so this score is slightly optimistic.", count=count
    )
    return messages.sentences(headline, caution)


def _settings(scores: StudyScores) -> dict[str, list[str]]:
    """Each setting's distinct values."""
    values: dict[str, dict[str, None]] = {}
    for each in scores.configurations:
        for name, value in {"model": each["model"], **each["settings"]}.items():
            values.setdefault(name, {})[shown(value)] = None
    searched = {name: [_("searched")] for name in scores.search.space} if scores.search else {}
    return {name: list(distinct) for name, distinct in values.items()} | searched

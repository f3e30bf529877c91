"""The files of an analysis's folder, and which existing files may be replaced."""

from collections.abc import Iterable
from pathlib import Path

from kerasenti.support.outputs import Inputs, Outputs

SUMMARY, PAGE, WORKBOOK = "aspects.json", "report.html", "report.xlsx"

# What each text file starts with, by which it is known in a folder that has no ledger.
_STARTS = {
    SUMMARY: '{"corpus": ',
    "scores.csv": "group,dimension,score,mentions,low,high,reviews,few",
    "ranking.csv": "rank,group,dimension,score,mentions,low,high,reviews,few",
    "clauses.csv": "group,review,dimension,clause,polarity,score,p_negative,p_neutral,p_positive",
}
_SCORE_FIGURES = ("ranking", "heatmap", "radar")
_PAGE_MARKS = (b"<title>Dimensions of ", b"<!-- kerasenti aspects -->")

STORED = tuple(_STARTS)


def figure_files(names: Iterable[str]) -> list[str]:
    return [f"{name}.{suffix}" for name in names for suffix in ("png", "pdf")]


DRAWN = (PAGE, WORKBOOK, *figure_files([*_SCORE_FIGURES, "complaints", "trend"]))


def outputs(folder: Path, names: Iterable[str], inputs: Inputs = ()) -> Outputs:
    return Outputs("aspects", folder, names, inputs=inputs, recognise=_is_ours, others=(*STORED, *DRAWN))


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.name in _STARTS:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(200).startswith(_STARTS[path.name])
    if path.name == PAGE:
        return any(mark in path.read_bytes() for mark in _PAGE_MARKS)
    summary = path.with_name(SUMMARY)
    if path.stem in _SCORE_FIGURES:
        return _is_ours(summary) or _is_ours(path.with_name("scores.csv"))
    # The other files are drawn only from a summary that has these parts.
    part = b'"trend": [{' if path.stem == "trend" else b'"overview": {'
    return _is_ours(summary) and part in summary.read_bytes()

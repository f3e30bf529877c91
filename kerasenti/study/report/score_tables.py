"""Tables of scores, and their Markdown and LaTeX forms."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from kerasenti.plotting.alignment import is_numeric
from kerasenti.plotting.pages import write_text
from kerasenti.study.results import Results
from kerasenti.study.spec.claims import Published

Table = list[list[str]]

_TITLES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}


def score_table(results: Results, heading: str, rows: Sequence[tuple[str, int]]) -> Table:
    """A header, and percentages for each `(label, configuration)` that has a result."""
    finished = [(label, number) for label, number in rows if results.runs[number]]
    titles = dict(_TITLES)
    if any("accuracy_unseen" in results.scores(run) for _, n in finished for run in results.runs[n].values()):
        titles |= {"accuracy_unseen": "Accuracy, unseen", "f1_unseen": "F1, unseen"}
    table = [[heading, *titles.values(), "Folds", "Seconds"]]
    for label, number in finished:
        runs, accuracy = results.runs[number].values(), results.estimate(number)
        cells = [f"{100 * results.estimate(number, score).mean:.2f}" for score in titles]
        cells[0] += f" ± {50 * (accuracy.high - accuracy.low):.2f}"
        table.append([label, *cells, str(len(runs)), f"{sum(run.seconds for run in runs) / len(runs):.1f}"])
    return table


def epoch_table(results: Results, chosen: Sequence[tuple[str, int]]) -> Table:
    """Each `(label, configuration)`'s mean test accuracy, at the epochs that all its folds reached."""
    columns = [
        [
            f"{100 * fmean(record['test_accuracy'] for record in records):.2f}"
            for records in results.by_epoch(number)
        ]
        for _, number in chosen
    ]
    rows = [[str(epoch), *cells] for epoch, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)]
    return [["Epoch", *(label for label, _ in chosen)], *rows]


def beside_published(table: Table, values: Sequence[str], published: Published) -> Table:
    """`table`, whose rows are for `values`, with a column for each published score.

    What was published and not run gets a row of its own.
    """
    scores = [
        score for score in (*_TITLES, "epoch") if any(score in each for each in published.values.values())
    ]
    header, *rows = table
    named = list(zip(values, rows, strict=True))
    named += [(name, [name] + [""] * (len(header) - 1)) for name in published.values if name not in values]
    return [header + [f"Published {score.replace('f1', 'F1')}" for score in scores]] + [
        row + [_printed(published.values.get(name, {}).get(score), score) for score in scores]
        for name, row in named
    ]


def _printed(figure: float | None, score: str) -> str:
    return "" if figure is None else f"{figure:.{0 if score == 'epoch' else 2}f}"


def write(stem: Path, table: Table, caption: str) -> list[Path]:
    """Write `stem`.md and `stem`.tex, and return their paths."""
    forms = {"md": markdown, "tex": latex}
    return [write_text(stem.with_name(f"{stem.name}.{end}"), forms[end](table, caption)) for end in forms]


def markdown(table: Table, caption: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_<>\[\]|&$])", r"\\\1", " ".join(text.split()))

    rows = [[escaped(cell) for cell in row] for row in table]
    rows.insert(1, ["---:" if right else "---" for right in is_numeric(table)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{escaped(caption)}\n"


def latex(table: Table, caption: str) -> str:
    """A `table` environment that needs the booktabs package, and ctex if any label is Chinese."""

    def escaped(text: str) -> str:
        return re.sub(
            r"[\\~^±<>|\[\]&%$#_{}]", lambda m: _LATEX.get(m[0], f"\\{m[0]}"), " ".join(text.split())
        )

    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in table)
    columns = "".join("r" if right else "l" for right in is_numeric(table))
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escaped(caption)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
    ]
    lines += [r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)

"""A table as Markdown and as LaTeX. Every cell is escaped."""

import re

from kerasenti.plotting.alignment import is_numeric
from kerasenti.plotting.labels import one_line
from kerasenti.plotting.messages import _

# A header, and then the rows.
Table = list[list[str]]

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # After \\, these would be its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
}


def _for_markdown(text: str) -> str:
    return re.sub(r"([\\`*_<>\[\]|&$~])", r"\\\1", one_line(text))


def _for_latex(text: str) -> str:
    return one_line(text).translate(str.maketrans(_LATEX))


def markdown(table: Table, title: str, note: str = "") -> str:
    rows = [list(map(_for_markdown, row)) for row in table]
    rows.insert(1, ["---:" if numeric else "---" for numeric in is_numeric(table)])
    lines = [f"**{_for_markdown(title)}**", "", *(f"| {' | '.join(row)} |" for row in rows)]
    if note:
        lines += ["", _for_markdown(_("Note: {note}", note=note))]
    return "\n".join([*lines, ""])


def latex(table: Table, title: str, note: str = "") -> str:
    """A three-line table. It needs the booktabs package, and ctex if any text is Chinese."""
    header, *body = (" & ".join(map(_for_latex, row)) + r" \\" for row in table)
    columns = "".join("r" if numeric else "l" for numeric in is_numeric(table))
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{_for_latex(title)}}}"]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    lines.append(r"\end{tabular}")
    if note:
        lines.append(rf"\par\smallskip{{\footnotesize {_for_latex(_('Note: {note}', note=note))}}}")
    return "\n".join([*lines, r"\end{table}", ""])

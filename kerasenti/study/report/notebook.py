"""How corpora, results and explanations show themselves in a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kerasenti.plotting.pages import render
from kerasenti.study.report import score_tables as tables
from kerasenti.study.report.sections import Section, representatives, with_epochs
from kerasenti.study.report.verdict_tables import VERDICT_NOTE, verdict_table
from kerasenti.study.results import Results
from kerasenti.study.stats import verdicts
from kerasenti.support.errors import unknown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from kerasenti.datasets import Corpus

_ROWS = 5
_CHARACTERS = 100


def _html(sections: Sequence[Section]) -> str:
    return render("sections.html", sections=sections)


def corpus_html(corpus: "Corpus") -> str:
    """A few rows from all through the corpus, since many are sorted by class."""
    rows = corpus.subset(range(0, len(corpus), max(1, -(-len(corpus) // _ROWS))))
    texts = [text[:_CHARACTERS] + "…" * (len(text) > _CHARACTERS) for text in rows.texts]
    table = [["Label", "Text"], *map(list, zip(rows.labels or [""] * len(rows), texts, strict=True))]
    return _html([Section("", "", table=table, table_note=" ".join([*corpus.account(), corpus.credit]))])


def results_html(results: Results) -> str:
    table = tables.score_table(results, "Configuration", results.labelled())
    sections = [Section("", "", table=table, table_note=" ".join([results.source, *results.failures]))]
    if judged := verdicts.verdicts(results):
        sections.append(Section("", "", table=verdict_table(judged), table_note=VERDICT_NOTE))
    return _html(sections)


def plot(results: Results, what: str, axes: "Axes | None" = None) -> "Axes":
    from matplotlib import pyplot

    from kerasenti.plotting import style
    from kerasenti.study.report import curves

    chosen = representatives(results)
    networks = with_epochs(results, chosen)
    plots: dict[str, Any] = {factor: (curves.plot_factor, factor) for factor in results.study["curves"]}
    plots |= {
        measure: (curves.plot_epochs, networks, measure) for measure in ("accuracy", "loss") if networks
    }
    plots["calibration"] = curves.plot_calibration, chosen
    if what not in plots:
        raise unknown("plot", what, plots)
    draw, *arguments = plots[what]
    with style.styled():
        return draw(axes or pyplot.subplots(figsize=(5.6, 3.3))[1], results, *arguments)

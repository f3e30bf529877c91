"""Score groups of reviews on product dimensions, and draw the report."""

from pathlib import Path
from typing import Any

from kerasenti.aspects.analysis import analyse
from kerasenti.aspects.dimensions import load_dimensions
from kerasenti.aspects.results import Analysis
from kerasenti.datasets import Corpus, load_corpus
from kerasenti.support import progress


def analyse_aspects(
    model_or_checkpoint: Any,
    corpus: Corpus | str | Path,
    dimensions: str | Path = "phones",
    by: str | None = None,
    out: str | Path | None = None,
    *,
    growth: bool = True,
    text_column: str | int | None = None,
    encoding: str | None = None,
) -> Analysis:
    """Do what `kerasenti aspects` does.

    Args:
        model_or_checkpoint: A fitted polarity model or dimension-aware model, or its folder.
        corpus: Reviews, which need no labels.
        dimensions: "phones", "cars" or a TOML file.
        by: The column whose values are compared. Without it, the corpus is one group.
        out: A folder for the tables, figures and page. Without it, nothing is written.
        growth: Whether to enlarge each dimension's lexicon from the corpus.
    """
    chosen = load_dimensions(dimensions)
    model, source = model_or_checkpoint, None
    if isinstance(model, str | Path):
        from kerasenti.aspects.supervised import load_checkpoint

        model = load_checkpoint(model)
    if not isinstance(corpus, Corpus):
        source = corpus
        # The same words said of two brands count for both, so repeats are dropped later, group by group.
        corpus = load_corpus(
            source, text_column=text_column, encoding=encoding, keep_repeats=True, labelled=False
        )
        for line in corpus.account():
            progress.say(line)
    analysis = analyse(model, corpus, chosen, by, growth)
    if out is not None:
        from kerasenti.aspects.page import write_report

        folder = Path(out).expanduser()
        analysis.save(folder, source)
        write_report(folder)
    return analysis

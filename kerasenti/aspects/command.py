"""Analyse reviews by product dimension, and write the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kerasenti.aspects.analysis import analyse
from kerasenti.aspects.choice import GENERAL, MIN_FIT, best_set, fits
from kerasenti.aspects.dimensions import AUTO, SHIPPED, load_dimensions
from kerasenti.aspects.folder import DRAWN, STORED, figure_files, outputs
from kerasenti.aspects.judges import open_model
from kerasenti.aspects.results import Analysis
from kerasenti.aspects.reviews import check_date_options, select_reviews
from kerasenti.datasets import Corpus, load_corpus
from kerasenti.datasets.label_words import Meanings
from kerasenti.plotting.messages import N_, check_language
from kerasenti.support import progress

_HALF_AND_HALF = N_(
    "The phones corpus was sampled about half positive and half negative for each model. These scores only "
    "demonstrate the method. They do not show which brand is better."
)


def analyse_aspects(
    model_or_checkpoint: Any,
    corpus: Corpus | str | Path,
    dimensions: str | Path = AUTO,
    by: str | Sequence[str] | None = None,
    out: str | Path | None = None,
    *,
    date: str | None = None,
    every: str | None = None,
    date_order: str | None = None,
    labels: Meanings = None,
    language: str = "en",
    growth: bool = True,
    text_column: str | int | None = None,
    encoding: str | None = None,
) -> Analysis:
    """Find what reviews praise and complain about, as `kerasenti aspects` does.

    Args:
        model_or_checkpoint: A fitted polarity model or dimension-aware model, its folder, or "general".
        corpus: Reviews, which need no labels.
        dimensions: "auto", "general", "restaurants", "hotels", "phones", "cars" or a TOML file.
        by: The column or columns whose values are compared. Without it, the corpus is one group.
        out: A folder for the tables, figures, page and workbook. Without it, nothing is written.
        date: The column of dates, for the trend.
        every: The trend's period: "day", "week" or "month". By default it suits the span of the dates.
        date_order: "ymd", "dmy" or "mdy", for a column of dates that could be read in several orders.
        labels: What the model's classes mean, where their names do not say: "A=positive,B=negative".
        language: Of the report: "en" or "zh".
        growth: Whether to enlarge each dimension's lexicon from the corpus.

    Example:
        analysis = analyse_aspects("general", "reviews.xlsx", by="brand", out="figures/brands")
        analysis.overview.complaints[0].subject  # The dimension with the most complaints.
    """
    check_language(language)
    check_date_options(date, every, date_order)
    chosen = None if dimensions == AUTO else load_dimensions(dimensions)
    if out is not None:
        names = [name for name in (*STORED, *DRAWN) if date or name not in figure_files(["trend"])]
        outputs(Path(out), names, inputs=[corpus, dimensions]).check()
    model = open_model(model_or_checkpoint, labels)
    if not isinstance(corpus, Corpus):
        # The same words said of two brands count for both, so repeats are dropped later, group by group.
        corpus = load_corpus(
            corpus, text_column=text_column, encoding=encoding, keep_repeats=True, labelled=False
        )
        for line in corpus.account():
            progress.say(line)
    reviews = select_reviews(corpus, [by] if isinstance(by, str) else by or [], date, every, date_order)
    name = _set_name(dimensions, reviews.texts)

    analysis = analyse(model, corpus.name, reviews, chosen or load_dimensions(name), name, growth)
    analysis.language = "zh" if language == "zh" else "en"
    if corpus.name == "phones" and corpus.credit:
        analysis.notes.append(_HALF_AND_HALF)
    if out is not None:
        from kerasenti.aspects.page import write_report

        analysis.save(out)
        write_report(Path(out).expanduser())
    return analysis


def _set_name(dimensions: str | Path, texts: Sequence[str]) -> str:
    """The name of the set to use. Says which one `auto` chose, and warns if a named one does not fit."""
    if dimensions not in (AUTO, *SHIPPED):
        return Path(dimensions).name
    if dimensions == GENERAL:
        return GENERAL
    shares = fits(texts)
    best = best_set(shares)
    if dimensions == AUTO:
        reason = (
            "no other set fits" if best == GENERAL else f"{shares[best]:.0%} of reviews use its typical words"
        )
        progress.say(f"Dimensions: {best} ({reason}). To choose another set, give --dimensions.")
        return best
    if shares[name := str(dimensions)] < MIN_FIT:
        progress.say(
            f"Only {shares[name]:.0%} of reviews use words that are typical of the set {name}. "
            f"--dimensions {best} may fit better."
        )
    return name

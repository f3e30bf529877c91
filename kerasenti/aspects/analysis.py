"""From reviews to their polarities, their complaints, and the score of each group on each dimension."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from kerasenti.aspects.complaints import Complaint, rank_complaints, strongest, unmatched_complaints
from kerasenti.aspects.dates import period_start
from kerasenti.aspects.dimensions import Dimension
from kerasenti.aspects.growth import grow
from kerasenti.aspects.judges import DimensionModel, PolarityModel
from kerasenti.aspects.mentions import (
    POLARITIES,
    Mention,
    prevailing,
    seeded_mentions,
    split_reviews,
    supervised_mentions,
)
from kerasenti.aspects.results import Analysis, Overview
from kerasenti.aspects.reviews import WHOLE, Reviews
from kerasenti.aspects.scores import score_cell
from kerasenti.aspects.seeds import Seeds
from kerasenti.aspects.tallies import tally
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon, clean

_TELLING = 3


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Clauses hold no reference cycles, and searching them for some is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def analyse(
    model: PolarityModel | DimensionModel,
    corpus: str,
    reviews: Reviews,
    dimensions: Sequence[Dimension],
    set_name: str,
    growth: bool,
) -> Analysis:
    """`corpus` and `set_name` are the names that the report gives to the reviews and the dimensions."""
    seeds = Seeds(dimensions)
    with _collector_paused():
        clauses = split_reviews(reviews.texts, seeds)
    grown: dict[str, Lexicon] = {}
    unmatched: list[Complaint] = []
    if isinstance(model, PolarityModel):
        with _collector_paused():
            grown = grow(clauses, seeds) if growth else {}
        lexicons = {each.key: grown.get(each.key, {}) | seeds.lexicons[each.key] for each in dimensions}
        mentions = seeded_mentions(model, clauses, seeds, lexicons)
        # An old checkpoint does not simplify characters or join words itself, so it is given cleaned text.
        probabilities = model.probabilities([clean(text) for text in reviews.texts], "Scoring reviews")
        polarities = [POLARITIES[index] for index in probabilities.argmax(axis=1)]
        unmatched = unmatched_complaints(model, clauses, polarities, seeds, reviews.rows)
    else:
        mentions = supervised_mentions(model, clauses, dimensions)
        polarities = _polarities_from(mentions, len(clauses))
    if not mentions:
        raise KerasentiError(
            f"No review in {corpus} mentions a dimension of {set_name}. "
            "Check --text-column, and that --dimensions (or a dimension-aware model) suits the product."
        )

    by_group: dict[str, list[Mention]] = defaultdict(list)
    by_cell: dict[tuple[str, str], list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_group[reviews.groups[mention.review]].append(mention)
        by_cell[reviews.groups[mention.review], mention.dimension].append(mention)
    ranking = [score_cell(group, "overall", found) for group, found in by_group.items()]
    ranking.sort(key=lambda cell: (-cell.score, cell.group))
    seen = {key for _, key in by_cell}
    keys = [key for key in dict.fromkeys([*(each.key for each in dimensions), *sorted(seen)]) if key in seen]
    places = [(each.group, key) for each in ranking for key in keys if (each.group, key) in by_cell]
    periods = [period_start(day, reviews.every or "day").isoformat() if day else None for day in reviews.days]

    counted = prevailing(mentions)
    overview = Overview(
        dimension_set=set_name,
        covered=len({mention.review for mention in mentions}),
        repeats=reviews.repeats,
        empty=reviews.empty,
        has_neutral=not isinstance(model, PolarityModel) or model.has_neutral,
        whole=tally([WHOLE] * len(clauses), polarities, counted)[0],
        complaints=rank_complaints(mentions, reviews.rows),
        unmatched=unmatched,
        groups=tally(reviews.groups, polarities, counted),
        every=reviews.every,
        trend=tally(periods, polarities, counted),
    )
    return Analysis(
        corpus=corpus,
        by=reviews.by,
        reviews=len(clauses),
        dimensions=keys,
        scores=[score_cell(*place, by_cell[place]) for place in places],
        ranking=ranking,
        telling=[_telling(by_cell[place]) for place in places],
        grown={key: words for key, words in grown.items() if words},
        notes=[],
        overview=overview,
        chinese={each.key: each.chinese for each in dimensions if each.chinese},
        mentions=mentions,
        groups=reviews.groups,
        rows=reviews.rows,
        days=reviews.days,
    )


def _polarities_from(mentions: Sequence[Mention], reviews: int) -> list[str]:
    """Each review's polarity, from the sum of its mentions' probabilities. With no mention, it is neutral."""
    sums = np.zeros((reviews, 3))
    for mention in mentions:
        sums[mention.review] += mention.negative, mention.neutral, mention.positive
    return [POLARITIES[row.argmax()] if row.any() else "neutral" for row in sums]


def _telling(mentions: Sequence[Mention]) -> dict[str, list[str]]:
    return {
        side: [mention.clause for mention in strongest(mentions, side, _TELLING)]
        for side in ("positive", "negative")
    }

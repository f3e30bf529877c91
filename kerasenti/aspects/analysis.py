"""From a corpus to the score of each group on each dimension."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from kerasenti.aspects.dimensions import Dimension
from kerasenti.aspects.growth import grow
from kerasenti.aspects.mentions import Mention, seeded_mentions, split_reviews, supervised_mentions
from kerasenti.aspects.results import Analysis, Summary
from kerasenti.aspects.scores import score_cell
from kerasenti.aspects.seeds import Seeds
from kerasenti.datasets import Corpus
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.text import Lexicon

MAX_GROUPS = 1000
_TELLING = 3
_HALF_AND_HALF = (
    "The phones corpus was sampled about half positive and half negative for each model. These scores show "
    "the method, not the market, and cannot test the paper's brand ranking."
)


def analyse(
    model: Any, corpus: Corpus, dimensions: Sequence[Dimension], by: str | None = None, growth: bool = True
) -> Analysis:
    """Score each value of the column `by`, or else the whole corpus. A text counts once in each group."""
    rows = list(dict.fromkeys(zip(_groups(corpus, by), corpus.texts, strict=True)))
    groups, texts = [group for group, _ in rows], [text for _, text in rows]
    seeds = Seeds(dimensions)
    progress.say(f"Splitting {len(texts):,} reviews into clauses.")
    reviews = split_reviews(texts, seeds)
    grown: dict[str, Lexicon] = {}
    if hasattr(model, "dimensions_"):
        mentions = supervised_mentions(model, reviews, dimensions)
    else:
        grown = grow(reviews, seeds) if growth else {}
        lexicons = {each.key: grown.get(each.key, {}) | seeds.lexicons[each.key] for each in dimensions}
        mentions = seeded_mentions(model, reviews, seeds, lexicons)
    if not mentions:
        raise KerasentiError(
            f"No review in {corpus.name} mentions a dimension. "
            "Check --text-column, and that --dimensions (or a dimension-aware model) suits the product."
        )

    by_group: dict[str, list[Mention]] = defaultdict(list)
    by_cell: dict[tuple[str, str], list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_group[groups[mention.review]].append(mention)
        by_cell[groups[mention.review], mention.dimension].append(mention)
    ranking = [score_cell(group, "overall", found) for group, found in by_group.items()]
    ranking.sort(key=lambda cell: (-cell.score, cell.group))
    seen = {key for _, key in by_cell}
    keys = [key for key in dict.fromkeys([*(each.key for each in dimensions), *sorted(seen)]) if key in seen]
    places = [(each.group, key) for each in ranking for key in keys if (each.group, key) in by_cell]

    notes = [_HALF_AND_HALF] if corpus.name == "phones" and corpus.credit else []
    if repeats := len(corpus) - len(rows):
        notes.append(f"Repeats of a text within a group were left out: {repeats:,}.")
    if silent := len(set(groups) - by_group.keys()):
        notes.append(f"Groups that mention no dimension have no score: {silent:,}.")
    summary = Summary(
        corpus=corpus.name,
        by=by,
        reviews=len(rows),
        dimensions=keys,
        scores=[score_cell(*place, by_cell[place]) for place in places],
        ranking=ranking,
        telling=[_telling(by_cell[place]) for place in places],
        grown={key: words for key, words in grown.items() if words},
        notes=notes,
    )
    return Analysis(**vars(summary), mentions=mentions, groups=groups)


def _groups(corpus: Corpus, by: str | None) -> list[str]:
    if by is None:
        return ["all"] * len(corpus)
    if not corpus.columns:
        raise KerasentiError(f"{corpus.name} has no column to group by. Leave out --by.")
    if by not in corpus.columns:
        raise unknown("column for --by", by, corpus.columns)
    groups = [value.strip() or "(blank)" for value in corpus.columns[by]]
    if (count := len(set(groups))) > MAX_GROUPS:
        raise KerasentiError(
            f"The column {by!r} has {count:,} different values; the limit is {MAX_GROUPS:,} groups. "
            "Give --by a column such as the brand or the model."
        )
    return groups


def _telling(mentions: Sequence[Mention]) -> dict[str, list[str]]:
    """The strongest distinct clauses of each side. Among equals, the most often written come first."""
    counts = Counter(mention.clause for mention in mentions)
    strongest = sorted(mentions, key=lambda m: (-round(abs(m.score), 1), -counts[m.clause], -abs(m.score)))
    return {
        side: list(dict.fromkeys(m.clause for m in strongest if m.polarity == side))[:_TELLING]
        for side in ("positive", "negative")
    }

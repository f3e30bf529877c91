"""Judges claims from stored results. Each verdict has a false-alarm rate of about 5% or less."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kerasenti.plotting.labels import model_title
from kerasenti.plotting.messages import N_, _, stored
from kerasenti.settings.showing import shown
from kerasenti.study.spec.claims import EPOCH, Claim, from_table
from kerasenti.study.stats.comparisons import MissingRunsError, Side, corrected, fold_scores
from kerasenti.study.stats.scores import StudyScores
from kerasenti.study.stats.significance import Difference
from kerasenti.support.errors import KerasentiError

HOLDS = N_("holds")
REVERSED = N_("reversed")
OVERSTATED = N_("overstated")
NO_DIFFERENCE = N_("no difference")
UNCLEAR = N_("not distinguishable")
UNTESTABLE = N_("cannot be tested")
UNFINISHED = N_("unfinished")

# A difference of under one point is of no practical importance. No study can change this margin.
EQUIVALENCE_MARGIN = 0.01


@dataclass(frozen=True)
class Comparison:
    """`first` − `second`, two values of a claim's factor. `second` is None for the claim's quoted score.

    The interval and p-value are corrected for the claim's other comparisons.
    """

    first: str
    second: str | None
    difference: Difference


@dataclass(frozen=True)
class Verdict:
    """What the results say of one claim.

    Attributes:
        claim: Its text. `stated` is the whole claim.
        decisive: The least favourable of the comparisons that gave the outcome.
        reason: Why there are no comparisons, if so.
        curve: For a claim about three or more points, a sentence on how far apart they are.
    """

    claim: str
    stated: Claim
    outcome: str
    decisive: Comparison | None = None
    comparisons: list[Comparison] = field(default_factory=list)
    reason: str = ""
    curve: str = ""


def verdicts(scores: StudyScores) -> list[Verdict]:
    return [judge(scores, from_table(Claim, table)) for table in scores.study["claims"]]


def judge(scores: StudyScores, claim: Claim) -> Verdict:
    try:
        sides = _sides(scores, claim)
        pairs = claim.pairs(list(sides))
        if not pairs:
            raise KerasentiError(_("The study has only one value of {factor}.", factor=claim.factor))
        comparisons = []
        for better, worse in pairs:
            other = (claim.quoted or 0) / 100 if worse is None else sides[worse]
            comparisons.append(Comparison(better, worse, corrected(scores, sides[better], other, len(pairs))))
    except KerasentiError as obstacle:
        outcome = UNFINISHED if isinstance(obstacle, MissingRunsError) else UNTESTABLE
        return Verdict(claim.text, claim, outcome, reason=str(obstacle))
    lead = claim.margin / 100
    outcome = outcome_of_all([each.difference for each in comparisons], lead)
    agreeing = [each for each in comparisons if outcome_of(each.difference, lead) == outcome]
    decisive = min(agreeing, key=lambda each: each.difference.mean)
    compared = {name for pair in pairs for name in pair}
    means = {name: fold_scores(scores, side).mean() for name, side in sides.items() if name in compared}
    return Verdict(
        claim.text, claim, outcome, decisive, comparisons, curve=_curve_sentence(claim.factor, means)
    )


def outcome_of(difference: Difference, lead: float = 0) -> str:
    """The verdict on "the difference is more than `lead`": the first of these that is true."""
    if difference.low > lead:
        return HOLDS
    if difference.high < 0:
        return REVERSED
    if difference.high < lead:
        return OVERSTATED
    if difference.low > -EQUIVALENCE_MARGIN and difference.high < EQUIVALENCE_MARGIN:
        return NO_DIFFERENCE
    return UNCLEAR


def outcome_of_all(differences: Sequence[Difference], lead: float = 0) -> str:
    """The verdict on "every difference is more than `lead`". One comparison is enough to refute it."""
    outcomes = {outcome_of(each, lead) for each in differences}
    # A tie settles the claim only if no other comparison could hide a loss of a point or more.
    if NO_DIFFERENCE in outcomes and min(each.low for each in differences) <= -EQUIVALENCE_MARGIN:
        outcomes.remove(NO_DIFFERENCE)
    return next(each for each in (REVERSED, OVERSTATED, NO_DIFFERENCE, UNCLEAR, HOLDS) if each in outcomes)


def _sides(scores: StudyScores, claim: Claim) -> dict[str, Side]:
    """Each value of the claim's factor, by name. Raises if the study cannot test the claim."""
    if claim.untestable:
        raise KerasentiError(stored(claim.untestable))
    if claim.factor == EPOCH:
        if not scores.runs[0]:
            raise MissingRunsError(_("Some of the runs have no result."))
        sides = {str(epoch): Side(0, epoch) for epoch in range(1, len(scores.by_epoch(0)) + 1)}
    elif claim.factor == "model" and "model" not in scores.study["curves"]:
        sides = {scores.configurations[0]["model"]: Side(0)}
    else:
        (series,) = scores.study["curves"][claim.factor].values()
        sides = {shown(value): Side(number) for value, number in series}
    for name in claim.named:
        if name not in sides:
            raise KerasentiError(_("The study has no {factor} {value}.", factor=claim.factor, value=name))
        if claim.factor == "vocab_size" and name.isdigit():
            words = scores.used(sides[name].number, "vocab_size")
            if words and words < int(name):
                raise KerasentiError(_("The training rows have only {words:,.0f} words.", words=words))
    return sides


def _curve_sentence(factor: str, means: Mapping[str, float]) -> str:
    if len(means) < 3:
        return ""
    spread = math.ceil(round(1000 * (max(means.values()) - min(means.values())), 6)) / 10
    try:
        values = sorted(map(float, means))
    except ValueError:
        values = []
    if values and spread <= 100 * EQUIVALENCE_MARGIN:
        return _(
            "All {count} values from {low:,.12g} to {high:,.12g} score within {spread:.1f} points "
            "of each other.",
            count=len(means),
            low=values[0],
            high=values[-1],
            spread=spread,
        )

    def named(value: str) -> str:
        return model_title(value) if factor == "model" else f"{factor}={value}"

    lowest, *_others, highest = sorted(means, key=lambda name: means[name])
    return _(
        "The {count} scores range from {low:.1f} ({lowest}) to {high:.1f} ({highest}).",
        count=len(means),
        low=100 * means[lowest],
        lowest=named(lowest),
        high=100 * means[highest],
        highest=named(highest),
    )

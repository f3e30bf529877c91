"""Judges claims from stored results. Each verdict has a false-alarm rate of at most 5%."""

from dataclasses import dataclass, field, replace
from math import comb

from kerasenti.settings import shown
from kerasenti.study.results import MissingRunsError, Results, Side
from kerasenti.study.spec.claims import EPOCH, Claim, from_table
from kerasenti.study.stats.significance import Difference
from kerasenti.support.errors import KerasentiError

HOLDS, REVERSED, UNCLEAR, UNTESTABLE = "holds", "reversed", "not distinguishable", "cannot be tested"
UNFINISHED = "unfinished"
ALPHA = 0.05


@dataclass(frozen=True)
class Comparison:
    """`first` less `second`. The interval and p-value are corrected for the comparisons made with it."""

    first: str
    second: str
    difference: Difference


@dataclass(frozen=True)
class Verdict:
    """`decisive` is the comparison least favourable to the claim. `reason` is why there is none."""

    claim: str
    outcome: str
    decisive: Comparison | None = None
    comparisons: list[Comparison] = field(default_factory=list)
    reason: str = ""


def _corrected(results: Results, first: Side, second: Side | float, family: int) -> Difference:
    """Bonferroni's correction, which unlike Holm's has intervals that agree with it."""
    difference = results.difference(first, second, ALPHA / family)
    return replace(difference, p=min(1.0, difference.p * family))


def _sides(results: Results, factor: str) -> dict[str, Side]:
    if factor == EPOCH:
        if not results.runs[0]:
            raise MissingRunsError("None of the runs has a result.")
        return {str(epoch): Side(0, epoch) for epoch in range(1, len(results.by_epoch(0)) + 1)}
    if factor == "model" and factor not in results.study["curves"]:
        return {results.configurations[0]["model"]: Side(0)}
    (series,) = results.study["curves"][factor].values()
    return {shown(value): Side(number) for value, number in series}


def judge(results: Results, claim: Claim) -> Verdict:
    """A claim holds if every one of its comparisons does, and is reversed if any one is."""
    try:
        comparisons = _compare(results, claim)
    except KerasentiError as obstacle:
        outcome = UNFINISHED if isinstance(obstacle, MissingRunsError) else UNTESTABLE
        return Verdict(claim.text, outcome, reason=str(obstacle))
    margin = claim.margin / 100
    against = [each for each in comparisons if each.difference.high < margin]
    doubtful = [each for each in comparisons if each.difference.low <= margin]
    decisive = min(against or doubtful or comparisons, key=lambda each: each.difference.mean)
    return Verdict(claim.text, REVERSED if against else UNCLEAR if doubtful else HOLDS, decisive, comparisons)


def _compare(results: Results, claim: Claim) -> list[Comparison]:
    if claim.untestable:
        raise KerasentiError(claim.untestable)
    sides = _sides(results, claim.factor)
    if absent := [name for name in claim.named if name not in sides]:
        raise KerasentiError(f"The study has no {claim.factor} {absent[0]}.")
    for name in claim.named if claim.factor == "vocab_size" else ():
        if (used := results.used(sides[name].number, "vocab_size")) and used < int(name):
            raise KerasentiError(f"The training rows have only {used:,.0f} words.")
    if not (pairs := claim.pairs(list(sides))):
        raise KerasentiError(f"The study has no other {claim.factor}.")
    quoted = (claim.quoted or 0) / 100
    return [
        Comparison(
            better,
            worse or f"the quoted {claim.quoted}",
            _corrected(results, sides[better], sides[worse] if worse else quoted, len(pairs)),
        )
        for better, worse in pairs
    ]


def verdicts(results: Results) -> list[Verdict]:
    return [judge(results, from_table(Claim, table)) for table in results.study["claims"]]


def against_the_highest(results: Results) -> list[Comparison]:
    """On each curve, the highest point against each other.

    The scores chose the highest, so the correction counts every pair on the curve.
    """
    found = []
    for factor, curve in results.study["curves"].items():
        prefix = "" if factor == "model" else f"{factor}="
        for name, series in curve.items():
            labels = {n: ", ".join(filter(None, (prefix + shown(value), name))) for value, n in series}
            whole = [number for _, number in series if results.finished(number)]
            family = comb(len(whole), 2)
            best, *others = sorted(whole, key=lambda number: -results.estimate(number).mean) or [0]
            found += [
                Comparison(labels[best], labels[other], _corrected(results, Side(best), Side(other), family))
                for other in others
            ]
    return found

"""Verdicts and comparisons as tables. Differences are in points of accuracy."""

from collections.abc import Sequence

from kerasenti.study.report.score_tables import Table
from kerasenti.study.stats.significance import Difference
from kerasenti.study.stats.verdicts import Comparison, Verdict

VERDICT_NOTE = (
    "A claim holds if all its comparisons do, and is reversed if any one is. The least favourable is shown, "
    "in points of accuracy. Intervals are 95% for a claim's comparisons together (Bonferroni)."
)


def _difference(difference: Difference) -> list[str]:
    low, mean, high = (f"{100 * value:+z.2f}" for value in (difference.low, difference.mean, difference.high))
    return [mean, f"{low} to {high}"]


def verdict_table(verdicts: Sequence[Verdict]) -> Table:
    table = [["Claim", "Verdict", "Comparison", "Difference", "Interval"]]
    for verdict in verdicts:
        evidence = [verdict.reason, "", ""]
        if each := verdict.decisive:
            among = f", of {len(verdict.comparisons)}" * (len(verdict.comparisons) > 1)
            evidence = [f"{each.first} less {each.second}{among}", *_difference(each.difference)]
        table.append([verdict.claim, verdict.outcome, *evidence])
    return table


def comparison_table(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [
            each.first,
            each.second,
            *_difference(each.difference),
            f"{each.difference.p:.3f}".replace("0.000", "<0.001"),
            "yes" if each.difference.low > 0 else "no",
        ]
        for each in comparisons
    ]
    return [["Highest", "Against", "Difference", "Interval", "p", "Distinguishable"], *rows]

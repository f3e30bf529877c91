"""Verdicts, comparisons and ablations as tables. Differences are in percentage points."""

from collections.abc import Sequence

from kerasenti.plotting.messages import _, current_language, listed, sentences, stored
from kerasenti.plotting.text_tables import Table
from kerasenti.settings.showing import shown
from kerasenti.study.report.score_tables import percent, with_interval
from kerasenti.study.report.titles import label_title, score_title, setting_name, value_title
from kerasenti.study.stats import comparisons
from kerasenti.study.stats.scores import VARIANT, StudyScores
from kerasenti.study.stats.significance import Difference
from kerasenti.study.stats.verdicts import Verdict


def verdict_note() -> str:
    return _(
        "Each claim shows the comparison that decided it, in percentage points. "
        "The 95% confidence intervals (CI) are corrected for all of a claim's comparisons (Bonferroni). "
        "'No difference' means that the interval lies within one point of zero."
    )


def _cells(difference: Difference) -> list[str]:
    low, mean, high = (f"{100 * value:+z.2f}" for value in (difference.low, difference.mean, difference.high))
    return [mean, _("{low} to {high}", low=low, high=high)]


def _p_value(difference: Difference) -> str:
    return "<0.001" if difference.p < 0.001 else f"{difference.p:.3f}"


def comparison_text(verdict: Verdict) -> str:
    """The decisive comparison, such as "CNN − SVM" or "dropout: 0.4 − 0.6"."""
    assert verdict.decisive
    factor, first, second = verdict.stated.factor, verdict.decisive.first, verdict.decisive.second
    quoted = _("quoted {score}", score=verdict.stated.quoted)
    pair = f"{value_title(factor, first)} − {quoted if second is None else value_title(factor, second)}"
    return pair if factor in ("model", VARIANT) else _("{name}: {text}", name=setting_name(factor), text=pair)


def verdict_table(verdicts: Sequence[Verdict]) -> Table:
    table = [[_("Claim"), _("Verdict"), _("Comparison"), _("Difference"), _("95% CI")]]
    for verdict in verdicts:
        evidence = [verdict.reason, "", ""]
        if verdict.decisive:
            text = comparison_text(verdict)
            if len(verdict.comparisons) > 1:
                text = _(
                    "{comparison} (the deciding one of {count} comparisons).",
                    comparison=text,
                    count=len(verdict.comparisons),
                )
            evidence = [sentences(text, verdict.curve), *_cells(verdict.decisive.difference)]
        table.append([stored(verdict.claim), _(verdict.outcome), *evidence])
    return table


def comparison_table(scores: StudyScores) -> tuple[Table, str]:
    """On each curve, the best point against each other, and the name of the test.

    In English, points are named as `results.compare` takes them.
    """
    table, test = [[_("Best"), _("Against"), _("Difference"), _("95% CI"), "p", _("Significant")]], ""
    for factor, curve in scores.study["curves"].items():
        prefix = "" if factor == "model" else f"{factor}="
        for name, series in curve.items() if factor != VARIANT else ():
            labels = {n: ", ".join(filter(None, (prefix + shown(value), name))) for value, n in series}
            if current_language() != "en":
                labels = {number: label_title(label) for number, label in labels.items()}
            for best, other, difference in comparisons.against_the_best(scores, list(labels)):
                significant = _("yes") if difference.low > 0 else _("no")
                table.append(
                    [labels[best], labels[other], *_cells(difference), _p_value(difference), significant]
                )
                test = _(difference.test)
    return table, test


def variant_differences(scores: StudyScores) -> list[tuple[str, int, Difference | None]]:
    """Each variant's label, configuration and difference. The full model and unfinished ones have None."""
    rows = []
    for series, variants in scores.ablations.items():
        differences = comparisons.against_the_full_model(scores, [number for _name, number in variants])
        for name, number in variants:
            if scores.runs[number]:
                label = listed(filter(None, (value_title(VARIANT, name), label_title(series))))
                rows.append((label, number, differences.get(number)))
    return rows


def variant_table(scores: StudyScores) -> tuple[Table, str]:
    """An ablation: each variant − the full model. Also the name of the test."""
    spread = [_("SD over seeds")] if scores.seeds > 1 else []
    table, test = [[_("Variant"), score_title(scores), *spread, _("Difference"), _("95% CI"), "p"]], ""
    for label, number, difference in variant_differences(scores):
        cells = [label, with_interval(scores, number)]
        if spread:
            cells.append(percent(scores.seed_spread(number)))
        if difference:
            table.append([*cells, *_cells(difference), _p_value(difference)])
            test = _(difference.test)
        else:
            table.append([*cells, "", "", ""])
    return table, test

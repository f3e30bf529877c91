"""Tables of scores, in percent."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean

import numpy as np

from kerasenti.plotting.labels import model_title
from kerasenti.plotting.messages import _, class_name
from kerasenti.plotting.text_tables import Table
from kerasenti.study.report.titles import factor_title, score_title, value_title
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support import metrics

_Rows = Sequence[tuple[str, int]]


def percent(share: float | None) -> str:
    return "" if share is None or np.isnan(share) else f"{100 * share:.2f}"


def with_interval(scores: StudyScores, number: int, score: str | None = None) -> str:
    """The mean ± half of its 95% confidence interval."""
    estimate = scores.estimate(number, score)
    if not estimate.high > estimate.low:
        return percent(estimate.mean)
    return f"{percent(estimate.mean)} ± {percent((estimate.high - estimate.low) / 2)}"


def score_table(scores: StudyScores, heading: str, rows: _Rows) -> Table:
    """A row for each `(label, configuration)` that has a result. The study's metric comes first."""
    finished = [(label, number) for label, number in rows if scores.runs[number]]
    others = [*metrics.SCORES, "macro_f1", "auc"]
    if any(
        "accuracy_unseen" in scores.scores(run) for _label, n in finished for run in scores.runs[n].values()
    ):
        others += ["accuracy_unseen", "f1_unseen"]
    # By their titles, since F1 may be the same score as macro-F1.
    columns = {score_title(scores, score): score for score in others}
    del columns[score_title(scores)]
    spread = [_("SD over seeds")] if scores.seeds > 1 else []
    table = [[heading, score_title(scores), *spread, *columns, _("Folds"), _("Seconds")]]
    for label, number in finished:
        cells = [label, with_interval(scores, number)]
        if spread:
            cells.append(percent(scores.seed_spread(number)))
        cells += [percent(fmean(scores.fold_scores(number, score))) for score in columns.values()]
        seconds = fmean(run.seconds for run in scores.runs[number].values())
        table.append([*cells, str(len(scores.by_fold(number))), f"{seconds:.1f}"])
    return table


def beside_published(scores: StudyScores, table: Table, values: Sequence[str]) -> Table:
    """`table`, whose rows are for `values`, with a column for each published score.

    A value that was published and not run gets a row of its own.
    """
    published = scores.published.values
    titles = {
        "accuracy": _("Published accuracy"),
        "precision": _("Published precision"),
        "recall": _("Published recall"),
        "f1": _("Published F1"),
        "macro_f1": _("Published macro-F1"),
        "auc": _("Published AUC"),
        "epoch": _("Published epoch"),
    }
    given = [score for score in titles if any(score in figures for figures in published.values())]

    def cell(name: str, score: str) -> str:
        figure = scores.published.figure(name, score)
        if figure is None:
            return ""
        return f"{figure:.0f}" if score == "epoch" else f"{figure:.2f}"

    header, *rows = table
    named = list(zip(values, rows, strict=True))
    blank = [""] * (len(header) - 1)
    named += [(name, [model_title(name), *blank]) for name in published if name not in values]
    return [[*header, *map(titles.__getitem__, given)]] + [
        [*row, *(cell(name, score) for score in given)] for name, row in named
    ]


def class_table(scores: StudyScores, chosen: _Rows) -> Table:
    """Each class's precision, recall and F1, as means over the runs, and its number of test rows."""
    table = [[_("Model"), _("Class"), _("Precision"), _("Recall"), _("F1"), _("Test rows")]]
    for label, number in chosen:
        runs = scores.runs[number].values()
        by_run = [metrics.per_class(scores.confusion(run), scores.classes) for run in runs]
        for name in scores.classes:
            means = [fmean(run[name][score] for run in by_run) for score in ("precision", "recall", "f1")]
            rows = fmean(run[name]["support"] for run in by_run) * len(scores.by_fold(number))
            table.append([label, class_name(name), *map(percent, means), f"{rows:,.0f}"])
    return table


def epoch_table(scores: StudyScores, chosen: _Rows) -> Table:
    """Each `(label, configuration)`'s mean test accuracy, at the epochs that all its runs reached."""
    columns = [
        [percent(fmean(record["test_accuracy"] for record in records)) for records in scores.by_epoch(number)]
        for _label, number in chosen
    ]
    rows = [[str(epoch), *cells] for epoch, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)]
    return [[_("Epoch"), *(label for label, _number in chosen)], *rows]


def search_table(scores: StudyScores) -> Table:
    """Each fold's winning settings, with their validation and test scores."""
    assert scores.search
    names = list(scores.search.space)
    table = [[_("Fold"), *map(factor_title, names), _("Validation"), _("Test"), _("Trials"), _("Pruned")]]
    tested = dict(zip(scores.by_fold(0), scores.fold_scores(0), strict=True))
    for fold, (trials, best) in enumerate(zip(scores.search.folds, scores.winners, strict=True), 1):
        if best:
            values = [best.settings.get(name, "") for name in names]
            cells = [
                f"{value:.3g}" if isinstance(value, float) else value_title(name, value)
                for name, value in zip(names, values, strict=True)
            ]
            cells += [percent(best.score), percent(tested.get(fold))]
            pruned = sum(trial.state == "pruned" for trial in trials)
            table.append([str(fold), *cells, str(len(trials)), str(pruned)])
    return table

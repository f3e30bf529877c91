"""A search's progress, and the importance of its settings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from kerasenti.plotting import style
from kerasenti.plotting.labels import shortened
from kerasenti.plotting.messages import _
from kerasenti.study.report.titles import factor_title, score_title
from kerasenti.study.stats.scores import StudyScores


def plot_progress(axes: Axes, scores: StudyScores) -> Axes:
    """Each trial's validation score, and each fold's best so far."""
    assert scores.search
    for (fold, trials), look in zip(enumerate(scores.search.folds, 1), style.looks(), strict=False):
        numbers, colour = np.arange(1, len(trials) + 1), look["color"]
        complete = np.array([trial.score if trial.state == "complete" else None for trial in trials], float)
        pruned = [max(trial.curve, default=None) if trial.state == "pruned" else None for trial in trials]
        label = _("Best so far") if scores.folds == 1 else _("Best so far, fold {fold}", fold=fold)
        axes.step(numbers, 100 * np.fmax.accumulate(complete), where="post", color=colour, label=label)
        axes.plot(numbers, 100 * complete, "o", color=colour, markersize=3, alpha=0.6)
        axes.plot(numbers, 100 * np.array(pruned, float), "x", color=colour, markersize=4, alpha=0.6)
    axes.plot([], [], "o", color=style.GREY, markersize=3, label=_("Complete trial"))
    if any(trial.state == "pruned" for trials in scores.search.folds for trial in trials):
        axes.plot([], [], "x", color=style.GREY, markersize=4, label=_("Pruned trial"))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel=_("Trial"), ylabel=_("{score} on validation rows (%)", score=score_title(scores)))
    axes.grid(axis="y")
    style.legend_beside(axes)
    return axes


def plot_importance(axes: Axes, scores: StudyScores) -> Axes:
    assert scores.search
    names = sorted(scores.search.importance, key=scores.search.importance.__getitem__)
    shares = [100 * scores.search.importance[name] for name in names]
    axes.bar_label(axes.barh(range(len(names)), shares, 0.6), fmt="%.1f", padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), [shortened(factor_title(name)) for name in names])
    axes.set(xlabel=_("Importance (%)"), ylim=(-0.6, len(names) - 0.4))
    axes.margins(x=0.12)
    axes.grid(axis="x")
    return axes

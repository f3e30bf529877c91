"""Which figures and tables a study gets, with their titles and captions."""

from collections.abc import Iterable, Iterator
from functools import partial

from kerasenti.plotting.messages import _, listed, sentences, stored
from kerasenti.plotting.sections import Section
from kerasenti.settings.showing import shown
from kerasenti.study.report import factors, layouts, panels, score_tables, verdict_tables
from kerasenti.study.report.titles import factor_title, label_title, score_title
from kerasenti.study.stats import verdicts
from kerasenti.study.stats.scores import StudyScores


def sections_of(scores: StudyScores) -> list[Section]:
    chosen = factors.representatives(scores)[: layouts.MAX_PANELS]
    networks = factors.with_epochs(scores, chosen)
    sections = [
        *claim_sections([scores]),
        *_ablation(scores),
        *_search(scores),
        *_sweeps(scores, networks),
        *_comparisons(scores),
        *_epochs(scores, networks),
        *_details(scores, chosen),
    ]
    if clouds := [cloud for cloud in scores.study["clouds"] if cloud["words"]][: layouts.MAX_PANELS]:
        note = _(
            "A larger word occurs in more reviews. In a class's cloud, it is more typical of that class."
        )
        sections.append(Section("words", _("Word clouds"), partial(panels.word_clouds, clouds), note=note))
    rows = [(label_title(label), number) for label, number in scores.labelled()]
    table = score_tables.score_table(scores, _("Configuration"), rows)
    return [*sections, Section("summary", _("All configurations"), table=table, table_note=_key(scores))]


def claim_sections(studies: Iterable[StudyScores]) -> Iterator[Section]:
    """One section for all the claims of these studies, if they make any."""
    if judged := [(scores, verdict) for scores in studies for verdict in verdicts.verdicts(scores)]:
        table = verdict_tables.verdict_table([verdict for _scores, verdict in judged])
        note = verdict_tables.verdict_note()
        tables = [scores.published for scores, _verdict in judged]
        sources = (_("Published: {label}.", label=stored(each.label)) for each in tables if each.values)
        caption, draw = sentences(note, *dict.fromkeys(sources)), partial(layouts.claims, judged)
        yield Section("verdicts", _("Claims and verdicts"), draw, table, caption, note)


def _key(scores: StudyScores) -> str:
    """What the columns of a table of scores mean."""
    parts = [_("Scores are in percent, and ± is half of the 95% confidence interval (CI).")]
    if scores.seeds > 1:
        parts.append(_("SD is the standard deviation over seeds, for the first score column."))
    if scores.may_leak:
        parts.append(_("Unseen scores leave out the test rows that also occur in training."))
    return sentences(*parts)


def _subject(scores: StudyScores, chosen: factors.Labelled) -> str:
    """For a caption: the model's name if there is only one, and the values of the swept settings."""
    parts = [chosen[0][0]] if len(chosen) == 1 else []
    for _label, number in chosen:
        settings = scores.configurations[number]["settings"]
        parts += [f"{name}={shown(settings[name])}" for name in scores.study["curves"] if name in settings]
    return _("Shown: {what}.", what=label_title(", ".join(dict.fromkeys(parts)))) if parts else ""


def _ablation(scores: StudyScores) -> Iterator[Section]:
    table, test = verdict_tables.variant_table(scores)
    if test:
        note = _(
            "A difference is the variant − the full model, in percentage points ({test}). "
            "The 95% intervals and p-values are corrected for the number of variants (Bonferroni).",
            test=test,
        )
        draw = partial(layouts.variants, scores)
        yield Section("variants", _("Ablation"), draw, table, note, sentences(_key(scores), note))


def _search(scores: StudyScores) -> Iterator[Section]:
    if not scores.search or not any(scores.winners):
        return
    note = _("Each fold has its own search, which is scored on validation rows from its training part.")
    key = _(
        "The best settings of each fold, with their scores in percent: {score}.", score=score_title(scores)
    )
    table, draw = score_tables.search_table(scores), partial(layouts.search, scores)
    yield Section("search", _("Hyperparameter search"), draw, table, note, sentences(note, key))
    if scores.search.importance:
        note = _("How much the validation score depends on each setting. The shares sum to 100%.")
        yield Section(
            "importance", _("Hyperparameter importance"), partial(layouts.importance, scores), note=note
        )


def _sweeps(scores: StudyScores, networks: factors.Labelled) -> Iterator[Section]:
    if scores.folds > 1:
        note = _("Test scores, with 95% confidence intervals across folds.")
    else:
        note = _("Test scores, with 95% confidence intervals over the test rows.")
    swept = {factor: lines for factor in scores.study["curves"] if (lines := factors.points(scores, factor))}
    published = scores.published
    for factor, lines in swept.items():
        points = [(label_title(name), point) for name, series in lines.items() for point in series]
        rows = [(listed(filter(None, (point.label, name))), point.number) for name, point in points]
        table, key = score_tables.score_table(scores, factor_title(factor), rows), _key(scores)
        if factor == published.factor and published.values:
            table = score_tables.beside_published(
                scores, table, [shown(point.value) for _name, point in points]
            )
            key = sentences(
                key, _("Published: {label}.", label=stored(published.label)), stored(published.note)
            )
        title = _("{factor}: test scores", factor=factor_title(factor))
        yield Section(f"sweep-{factor}", title, partial(layouts.factor, scores, factor), table, note, key)
    if len(swept) > 1 and all(len(lines) == 1 for lines in swept.values()):
        yield Section(
            "overview", _("Overview"), partial(layouts.overview, scores, list(swept), networks), note=note
        )


def _comparisons(scores: StudyScores) -> Iterator[Section]:
    table, test = verdict_tables.comparison_table(scores)
    if test:
        note = _(
            "Differences in percentage points: {score} ({test}). "
            "The 95% intervals and p-values are corrected for the number of pairs on the curve (Bonferroni).",
            score=score_title(scores),
            test=test,
        )
        yield Section("comparisons", _("Tests of significance"), table=table, table_note=note)


def _epochs(scores: StudyScores, networks: factors.Labelled) -> Iterator[Section]:
    if networks:
        note = _(
            "The test curve is not used to choose an epoch. Training scores are measured with dropout on."
        )
        yield Section(
            "epochs",
            _("Accuracy and loss per epoch"),
            partial(layouts.epochs, scores, networks),
            score_tables.epoch_table(scores, networks),
            sentences(_subject(scores, networks), note),
            sentences(_subject(scores, networks), _("Test accuracy, in percent.")),
        )


def _details(scores: StudyScores, chosen: factors.Labelled) -> Iterator[Section]:
    if not chosen:
        return
    subject = _subject(scores, chosen)
    table = score_tables.class_table(scores, chosen)
    note = sentences(subject, _("Scores are in percent."))
    yield Section("per-class", _("Scores by class"), table=table, table_note=note)
    for name, title, draw, note in (
        ("confusion", _("Confusion matrices"), panels.confusion_grid, ""),
        ("roc", _("ROC curves"), layouts.roc, _("AUC is the area under the curve.")),
        (
            "precision-recall",
            _("Precision-recall curves"),
            layouts.precision_recall,
            _("AP is average precision."),
        ),
        (
            "calibration",
            _("Reliability diagram"),
            layouts.calibration,
            _("ECE is the expected calibration error."),
        ),
    ):
        pooled = _("Test rows of all folds.") if scores.folds > 1 else ""
        yield Section(name, title, partial(draw, scores, chosen), note=sentences(subject, pooled, note))

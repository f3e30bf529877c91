"""`study` and `report`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kerasenti.cli import options, papers
from kerasenti.cli.printing import print_table, print_text

if TYPE_CHECKING:
    from kerasenti.study.results import Results
    from kerasenti.study.run.runner import Runner


def study(
    name: Annotated[str, typer.Argument(help="A built-in study, such as quickstart, or a TOML file.")],
    out: Annotated[Path | None, typer.Option(help="The study's folder. Default: figures/NAME.")] = None,
    save_best: Annotated[
        Path | None,
        typer.Option(metavar="CHECKPOINT", help="Train the best configuration on all the rows, and save it."),
    ] = None,
    language: options.Language = None,
    labels: options.Labels = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    scale: Annotated[str, typer.Option(help="Which of the file's [scales] tables to use.")] = "standard",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the runs, and train nothing.")] = False,
) -> None:
    """Run a sweep, an ablation or a search, and draw its figures. A rerun does only what is missing."""
    from kerasenti.study.study import Study

    plan = Study.load(name, scale)
    if language is not None:
        plan = replace(plan, language=language)  # type: ignore[arg-type]
    if labels is not None:
        plan = replace(plan, labels=labels)
    if dry_run:
        _list_runs(plan.runner(out, dry=True))
        return
    _conclude(plan.run(out, jobs=jobs, cluster=cluster, save_best=save_best))
    if save_best:
        print_text(f"Best model: {save_best}")


def report(
    folder: Annotated[Path, typer.Argument(help="A folder written by study, replicate or aspects.")],
    language: options.Language = None,
    captions: Annotated[
        bool | None,
        typer.Option("--captions/--no-captions", help="Name the corpus and protocol under each figure."),
    ] = None,
) -> None:
    """Redraw a folder's figures, tables and page from its stored results."""
    from kerasenti.report import redraw_folder
    from kerasenti.study.results import Results

    drawn = redraw_folder(folder, language, captions)
    if drawn is None:
        print_text(f"Report: {folder / 'report.html'}")
    elif isinstance(drawn, Results):
        _conclude(drawn)
    elif not papers.conclude(drawn):
        raise typer.Exit(1)


def _list_runs(runner: "Runner") -> None:
    runs = runner.listing()
    print_table([["Configuration", "Fold", "Training rows", "Test rows", "State"], *runs])
    if runner.searches:
        print(f"Up to {sum(search.left for search in runner.unfinished_searches)} trials run first.")
    else:
        points = 100 * runner.detectable_difference
        print(f"The smallest difference in accuracy that it is likely to detect is {points:.1f} points.")
    print(f"{len(runs)} runs, of which {len(runner.pending)} to do.")


def _conclude(results: "Results") -> None:
    from kerasenti.settings.showing import shown
    from kerasenti.study.report.score_tables import score_table, search_table
    from kerasenti.study.report.verdict_tables import variant_table
    from kerasenti.study.stats.verdicts import verdicts
    from kerasenti.support.progress import say

    print_table(score_table(results, "Configuration", results.labelled()))
    if results.ablations:
        print()
        print_table(variant_table(results)[0])
    if results.search:
        print()
        print_table(search_table(results))
    if judged := verdicts(results):
        print()
        papers.print_verdicts(judged)
    if results.search and results.best_number is not None:
        best = {name: value for name, value in results.best.items() if name in results.search.space}
        print_text("Best settings: " + ", ".join(f"{name}={shown(value)}" for name, value in best.items()))
    print_text(f"Report: {results.folder / 'report.html'}")
    for failure in results.failures:
        say(f"Failed: {failure}")
    if results.unfinished:
        say(f"{results.unfinished} of the runs have no result. Run the study again to try them.")
        raise typer.Exit(1)

"""`study` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kerasenti.cli import options, papers
from kerasenti.cli.printing import print_table

if TYPE_CHECKING:
    from kerasenti.study.results import Results


def study(
    name: Annotated[str, typer.Argument(help="A built-in study, such as quickstart, or a TOML file.")],
    out: Annotated[Path | None, typer.Option(help="The study's folder. Default: figures/NAME.")] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    scale: Annotated[str, typer.Option(help="Which of the file's [scales] to lay over it.")] = "standard",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the runs, and train nothing.")] = False,
) -> None:
    """Run a sweep and draw its figures. A rerun does only what is missing."""
    from kerasenti.study.study import Study

    plan = Study.load(name, scale)
    if dry_run:
        runs = plan.runs(out)
        print_table([["Configuration", "Fold", "Training rows", "Test rows", "State"], *runs])
        print(f"{len(runs)} runs, of which {sum(run[-1] == 'to do' for run in runs)} to do.")
    else:
        _conclude(plan.run(out, jobs=jobs, cluster=cluster))


def report(
    folder: Annotated[Path, typer.Argument(help="A folder written by study, replicate or aspects.")],
) -> None:
    """Redraw a study's figures, tables and page from its stored results."""
    if (folder / "paper.json").exists():
        from kerasenti.study.replication import redraw_paper

        raise typer.Exit(0 if papers.conclude(redraw_paper(folder)) else 1)
    if (folder / "aspects.json").exists():
        from kerasenti.aspects.page import write_report

        write_report(folder)
        print(f"Report: {folder / 'report.html'}")
        return
    from kerasenti.study.study import redraw

    _conclude(redraw(folder))


def _conclude(results: "Results") -> None:
    from kerasenti.study.report.score_tables import score_table
    from kerasenti.study.stats.verdicts import verdicts
    from kerasenti.support.progress import say

    print_table(score_table(results, "Configuration", results.labelled()))
    if judged := verdicts(results):
        print()
        papers.print_verdicts(judged)
    print(f"Report: {results.folder / 'report.html'}")
    for failure in results.failures:
        say(f"Failed: {failure}")
    if results.unfinished:
        say(f"{results.unfinished} of the runs have no result. Run the study again to try them.")
        raise typer.Exit(1)

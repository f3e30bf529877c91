"""`replicate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kerasenti.cli import options
from kerasenti.cli.printing import print_table, print_text

if TYPE_CHECKING:
    from kerasenti.study.report.paper_page import Replicated
    from kerasenti.study.stats.verdicts import Verdict


def replicate(
    paper: Annotated[str, typer.Argument(help="slcabg, bert-bigru, bilstm-cnn, all, or a recipe's folder.")],
    scale: Annotated[str, typer.Option(help="quick (minutes), standard (hours to days) or full.")] = "quick",
    corpus: Annotated[str | None, typer.Option(help="Use this corpus instead of the default one.")] = None,
    out: Annotated[Path | None, typer.Option(help="Default: figures/PAPER, with -quick or -full.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the time.")] = False,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    language: options.Language = None,
) -> None:
    """Repeat a paper's experiments, draw its tables and figures, and test its claims."""
    from kerasenti.study.replication import Replication
    from kerasenti.study.spec.paper import PAPERS
    from kerasenti.support.progress import roughly

    reading = {
        "text_column": text_column,
        "label_column": label_column,
        "encoding": encoding,
        "labels": labels,
    }
    whole = True
    for name in PAPERS if paper == "all" else [paper]:
        replication = Replication(name, scale, corpus, language=language, **reading)
        folder = out / name if out and paper == "all" else out
        if dry_run:
            studies = replication.estimate(folder)
            rows = [[*counts, roughly(seconds) if seconds else ""] for *counts, seconds in studies]
            print_table([["Study", "Runs", "To do", "Time"], *rows])
            total = roughly(sum(study[-1] for study in studies))
            print_text(f"{name}, {scale}: about {total}, not counting downloads.\n")
        else:
            whole &= conclude(replication.run(folder, jobs=jobs, cluster=cluster))
    raise typer.Exit(0 if whole else 1)


def print_verdicts(verdicts: "list[Verdict]") -> None:
    from kerasenti.study.report.verdict_tables import verdict_table

    print_table([[row[1], *row[3:], row[0]] for row in verdict_table(verdicts)])
    for sentence in dict.fromkeys(verdict.curve for verdict in verdicts if verdict.curve):
        print_text(sentence)


def conclude(replicated: "Replicated") -> bool:
    """Print the verdicts. False means that some runs have no result."""
    from kerasenti.support.progress import say

    print_verdicts(replicated.verdicts)
    print_text(f"Report: {replicated.folder / 'report.html'}")
    for failure in (failure for results in replicated.studies.values() for failure in results.failures):
        say(f"Failed: {failure}")
    if replicated.unfinished:
        say(f"Unfinished: {', '.join(replicated.unfinished)}. Run the replication again to continue.")
    return not replicated.unfinished

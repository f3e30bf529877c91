"""Replicate a paper: run its studies, and gather their verdicts."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from kerasenti.study.report.paper_page import Replicated, read_replicated, write_report
from kerasenti.study.run import store
from kerasenti.study.spec.paper import BRANDS, DESCRIPTION, Paper, recipe_folder
from kerasenti.study.study import Study, redraw
from kerasenti.support import progress
from kerasenti.support.paths import FIGURES


class Replication:
    """A paper's studies at one scale.

    Args:
        paper: `slcabg`, `bert-bigru`, `bilstm-cnn`, or a folder like theirs.
        scale: `quick`, `standard` or `full`.
        corpus: Takes the place of the corpus, in the studies that the paper's recipe names.
        reading: `text_column`, `label_column` and `encoding`, for that corpus.
    """

    def __init__(
        self, paper: str | Path, scale: str = "quick", corpus: str | Path | None = None, **reading: Any
    ) -> None:
        folder = recipe_folder(paper)
        self.name, self.scale, self.paper = folder.resolve().name, scale, Paper.read(folder)
        self.studies = {name: Study.load(folder / f"{name}.toml", scale) for name in self.paper.studies}
        if corpus:
            for name in self.paper.takes_corpus:
                self.studies[name] = replace(self.studies[name], corpus=corpus, corpus_note="", **reading)

    def folder(self, out: str | Path | None = None) -> Path:
        """By default, a trial never shares a folder with the standard results."""
        return Path(out or FIGURES / (self.name + f"-{self.scale}" * (self.scale != "standard"))).expanduser()

    def estimate(self, out: str | Path | None = None) -> list[tuple[str, int, int, float]]:
        """Each study's name, runs, runs still to do, and their expected seconds. Nothing is written."""
        from kerasenti.study.run.timing import expected_seconds

        runners = [study.runner(self.folder(out) / name) for name, study in self.studies.items()]
        return [
            (name, sum(map(len, runner.tasks)), len(runner.pending), seconds)
            for name, runner, seconds in zip(self.studies, runners, expected_seconds(runners), strict=True)
        ]

    def run(
        self, out: str | Path | None = None, *, jobs: int | None = None, cluster: str | None = None
    ) -> Replicated:
        """Run what `out` lacks. Each study has a folder inside it."""
        folder = self.folder(out)
        store.check_target(folder, DESCRIPTION)
        for name, study in self.studies.items():  # Any fault in a corpus shows before the first training.
            study.runner(folder / name)
        store.write_description(folder, {"scale": self.scale, "paper": asdict(self.paper)}, DESCRIPTION)
        for name, study in self.studies.items():
            progress.say(f"\n{self.name}: {name}")
            study.run(folder / name, jobs=jobs, cluster=cluster)
        if self.paper.brands:
            progress.say(f"\n{self.name}: {BRANDS}")
            _compare_brands(folder / BRANDS, **self.paper.brands)
        return write_report(read_replicated(folder))


def _compare_brands(folder: Path, corpus: str, by: str, dimensions: str, model: str, trained_on: str) -> None:
    from kerasenti.aspects import page as aspects
    from kerasenti.aspects.command import analyse_aspects
    from kerasenti.workflow import train

    analyse_aspects(train(trained_on, model), corpus, dimensions, by).save(folder, quotes=False)
    aspects.write_report(folder)


def redraw_paper(folder: str | Path) -> Replicated:
    """Draw a replication's figures, tables and pages again from its stores."""
    from kerasenti.aspects import page as aspects

    replicated = read_replicated(Path(folder).expanduser())
    for results in replicated.studies.values():
        redraw(results.folder)
    if replicated.brands:
        aspects.write_report(replicated.folder / BRANDS)
    return write_report(replicated)

"""Replicate a paper: run its studies, and gather their verdicts."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from kerasenti.plotting.messages import check_language
from kerasenti.plotting.sections import is_report_file
from kerasenti.study import output_folder
from kerasenti.study.report.paper_page import Replicated, possible_files, write_report
from kerasenti.study.results import Results
from kerasenti.study.run import store
from kerasenti.study.run.data import Loaded
from kerasenti.study.run.description import PaperDescription
from kerasenti.study.run.runner import JOBS, Runner
from kerasenti.study.sentiment_bert import SentimentBert
from kerasenti.study.spec.claims import from_table
from kerasenti.study.spec.paper import BRANDS, DESCRIPTION, Paper, recipe_folder
from kerasenti.study.study import Study, redraw
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import Outputs
from kerasenti.support.paths import FIGURES


class Replication:
    """A paper's studies at one scale.

    Args:
        paper: `slcabg`, `bert-bigru`, `bilstm-cnn`, or a folder like theirs.
        scale: `quick`, `standard` or `full`.
        corpus: Takes the place of the corpus, in the studies that the paper's recipe names.
        language: Of the figures, tables and pages: `en` or `zh`.
        reading: `text_column`, `label_column`, `encoding` and `labels`, for that corpus.

    Example:
        replicated = Replication("slcabg", "quick").run("figures/slcabg-quick")
        for verdict in replicated.verdicts:
            print(verdict.claim, verdict.outcome)
    """

    def __init__(
        self,
        paper: str | Path,
        scale: str = "quick",
        corpus: str | Path | None = None,
        *,
        language: str | None = None,
        **reading: Any,
    ) -> None:
        reading = {key: value for key, value in reading.items() if value is not None}
        if reading and not corpus:
            option = next(iter(reading)).replace("_", "-")
            raise KerasentiError(f"--{option} is for --corpus. Give that too.")
        folder = recipe_folder(paper)
        self.name, self.scale, self.paper = folder.resolve().name, scale, Paper.read(folder)
        if corpus and not self.paper.takes_corpus:
            raise KerasentiError(
                f"No study of {self.name} takes another corpus: see takes_corpus in paper.toml."
            )
        self.studies = {name: Study.load(folder / f"{name}.toml", scale) for name in self.paper.studies}
        for name, study in self.studies.items():
            changes: dict[str, Any] = {} if language is None else {"language": language}
            if corpus and name in self.paper.takes_corpus:
                changes |= {"corpus": corpus, "corpus_note": "", **reading}
            self.studies[name] = replace(study, **changes)
        self.language = self.studies[self.paper.studies[0]].language

    def folder(self, out: str | Path | None = None) -> Path:
        """By default, a trial never shares a folder with the standard results."""
        name = self.name if self.scale == "standard" else f"{self.name}-{self.scale}"
        return Path(out or FIGURES / name).expanduser()

    def estimate(self, out: str | Path | None = None) -> list[tuple[str, int, int, float]]:
        """Each study's name, runs, runs still to do, and their expected seconds. Nothing is written."""
        from kerasenti.study.run.timing import expected_seconds

        runners = self.runners(out, dry=True)
        return [
            (name, sum(map(len, runner.tasks)), len(runner.pending), seconds)
            for (name, runner), seconds in zip(
                runners.items(), expected_seconds(list(runners.values())), strict=True
            )
        ]

    def runners(self, out: str | Path | None, dry: bool = False) -> dict[str, Runner]:
        """A corpus that several studies share is read once.

        Until its sentiment BERT is trained, a study has plain BERT in its place.
        """
        loaded: Loaded = {}
        studies = dict(self.studies)
        for name, bert in self.sentiment_berts(loaded).items():
            if bert.is_trained:
                studies[name] = bert.study
        return {name: study.runner(self.folder(out) / name, loaded, dry) for name, study in studies.items()}

    def sentiment_berts(self, loaded: Loaded | None = None) -> dict[str, SentimentBert]:
        """By the name of the study that uses each."""
        recipe = self.paper.pretraining.get(self.scale)
        return {recipe.study: SentimentBert(recipe, self.studies[recipe.study], loaded)} if recipe else {}

    def run(
        self, out: str | Path | None = None, *, jobs: int | None = None, cluster: str | None = None
    ) -> Replicated:
        """Run what `out` lacks. Each study has a folder inside it.

        Every corpus and every folder is checked before the first training.
        """
        jobs, folder = JOBS.check(jobs), self.folder(out)
        if (folder / DESCRIPTION).exists():
            store.read_description(folder, DESCRIPTION, PaperDescription)
        outputs = Outputs(
            "replicate",
            folder,
            [DESCRIPTION, *possible_files(self.paper)],
            inputs=[study.corpus for study in self.studies.values()],
            recognise=lambda path: path.name == DESCRIPTION or is_report_file(path),
        )
        outputs.check()
        runners = self.runners(out)
        # A paper's folder is made to be published, so it gets no file that quotes the reviews.
        for runner in runners.values():
            output_folder.check(runner, quotes=False)
        if self.paper.brands:
            _check_brands(folder / BRANDS)
        with outputs.writing():
            description = {"scale": self.scale, "language": self.language, "paper": asdict(self.paper)}
            store.write_description(folder, description, DESCRIPTION)
        for name, bert in self.sentiment_berts().items():
            if not bert.is_trained:
                progress.say(f"\n{self.name}: sentiment BERT for {name}, in {bert.folder}")
                bert.train()
                runners[name] = bert.study.runner(folder / name)
        for name, runner in runners.items():
            progress.say(f"\n{self.name}: {name}")
            output_folder.run(runner, jobs, cluster, quotes=False)
        if self.paper.brands:
            progress.say(f"\n{self.name}: {BRANDS}")
            _compare_brands(folder / BRANDS, self.language, **self.paper.brands)
        return write_report(read_replicated(folder))


def _check_brands(folder: Path) -> None:
    from kerasenti.aspects.folder import DRAWN, STORED, outputs

    outputs(folder, [*STORED, *DRAWN]).check()


def _compare_brands(
    folder: Path, language: str, corpus: str, by: str, dimensions: str, model: str, trained_on: str
) -> None:
    from kerasenti.aspects import page as aspects
    from kerasenti.aspects.command import analyse_aspects
    from kerasenti.workflow.train import train

    analysis = analyse_aspects(train(trained_on, model), corpus, dimensions, by, language=language)
    analysis.save(folder, quotes=False)
    aspects.write_report(folder)


def read_replicated(folder: Path) -> Replicated:
    """What a replication's folder holds. A study that has not begun is left out."""
    from kerasenti.aspects.results import SUMMARY, read_summary

    stored = store.read_description(folder, DESCRIPTION, PaperDescription)
    paper = from_table(Paper, stored["paper"])
    studies = {name: Results(folder / name) for name in paper.studies if (folder / name / "runs").exists()}
    brands = read_summary(folder / BRANDS) if (folder / BRANDS / SUMMARY).exists() else None
    return Replicated(folder, stored["scale"], paper, studies, brands, language=stored["language"])


def redraw_paper(folder: str | Path, language: str | None = None, captions: bool | None = None) -> Replicated:
    """Draw a replication's figures, tables and pages again from its stores.

    Args:
        language, captions: For this drawing, in place of the replication's own.

    Example:
        redraw_paper("figures/slcabg", language="zh")
    """
    from kerasenti.aspects import page as aspects

    stored = read_replicated(Path(folder).expanduser())
    language = stored.language if language is None else check_language(language)
    studies = {name: redraw(each.folder, language, captions) for name, each in stored.studies.items()}
    if stored.brands:
        aspects.write_report(stored.folder / BRANDS, language=language)
    return write_report(replace(stored, studies=studies, language=language, captions=captions is not False))

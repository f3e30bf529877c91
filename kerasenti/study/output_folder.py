"""Runs a study into its folder. It replaces only what a study wrote there."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock

from kerasenti.datasets import Corpus, catalogue, write_table
from kerasenti.study.predictions import ERRORS, confident_errors
from kerasenti.study.report.study_page import is_study_file, possible_files, write_report
from kerasenti.study.results import Results
from kerasenti.study.run import store
from kerasenti.study.run.describing import write_description
from kerasenti.study.run.runner import Runner
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import Outputs, check_writable

_LOCK = ".kerasenti.lock"


def check(runner: Runner, quotes: bool = True) -> None:
    """Raise, before any training, if the study cannot write its folder or read its sources."""
    folder = runner.folder
    check_writable(folder, folder=True)
    check_writable(folder / "runs", folder=True)
    for source in _inputs(runner):
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise KerasentiError(
                f"{folder} is inside {source}, so the study would read its own files. Choose another --out."
            )
    # A folder with no lock has no other study at work in it, and a refusal must leave nothing behind.
    with lock(folder) if (folder / _LOCK).exists() else nullcontext():
        if (folder / store.DESCRIPTION).exists():
            store.read_description(folder)
        _outputs(runner, quotes).check()
    runner.check()


def run(runner: Runner, jobs: int | None, cluster: str | None, quotes: bool = True) -> Results:
    """Run what the folder lacks, and draw the report. `quotes` adds the file that quotes reviews."""
    folder, corpus = runner.folder, runner.data.corpus
    for line in corpus.account():
        progress.say(line)
    if runner.pending:
        # An interrupted study can then be drawn as far as it got.
        with lock(folder), _outputs(runner, quotes).writing():
            write_description(runner)
    runner.run(jobs, cluster)
    with lock(folder):
        # The inputs are looked for again, since one may have been moved during a long study.
        with _outputs(runner, quotes).writing():
            write_description(runner)
            results = Results(folder, corpus, runner.trained)
            if quotes and results.best_number is not None:
                write_table(folder / ERRORS, *confident_errors(results, results.best_number, corpus))
            elif quotes:
                (folder / ERRORS).unlink(missing_ok=True)
        write_report(results, only_if_changed=True)
    return results


def lock(folder: Path) -> AbstractContextManager[object]:
    """Studies that share a folder take turns to write, so its report is always all of one study."""
    return FileLock(folder / _LOCK)


def _outputs(runner: Runner, quotes: bool) -> Outputs:
    names = [store.DESCRIPTION, *possible_files(runner.design.curves if runner.design else {})]
    if quotes:
        names.append(ERRORS)

    return Outputs("study", runner.folder, names, inputs=_inputs(runner), recognise=_is_ours)


def _is_ours(path: Path) -> bool:
    """For a folder with no ledger, such as a clone's. By now, any `study.json` has proved readable."""
    return path.name == store.DESCRIPTION or (path.name != ERRORS and is_study_file(path))


def _inputs(runner: Runner) -> list[Path]:
    named = [
        source.name for each in runner.configurations for source in each.sources if not source.in_catalogue
    ]
    corpus = runner.plan.corpus
    if not isinstance(corpus, Corpus) and corpus not in catalogue.entries():
        named.append(str(corpus))
    return [Path(name).expanduser() for name in dict.fromkeys(named)]

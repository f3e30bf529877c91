"""Run a study, and draw its report."""

from pathlib import Path

from filelock import FileLock

from kerasenti.study.results import Results
from kerasenti.study.run import store
from kerasenti.study.run.runner import Runner
from kerasenti.study.spec.plan import Plan
from kerasenti.support.files import explaining
from kerasenti.support.paths import FIGURES


class Study(Plan):
    __doc__ = Plan.__doc__

    def run(
        self, out: str | Path | None = None, *, jobs: int | None = None, cluster: str | None = None
    ) -> Results:
        """Run the folds that `out` lacks, `jobs` at a time or on a Dask `cluster`, and draw the report.

        A configuration that fails does not stop the others: see the result's `failures`.
        """
        from kerasenti.study.report.study_page import write_report

        runner = self.runner(out)
        store.check_target(runner.folder)
        runner.run(jobs, cluster)
        with _lock(runner.folder):
            store.write_description(runner.folder, runner.description())
            results = Results(runner.folder)
            write_report(results, only_if_changed=True)
        return results

    def runs(self, out: str | Path | None = None) -> list[tuple[str, int, int, int, str]]:
        """Each run's configuration, fold, training and test rows, and "stored" or "to do".

        Nothing is written.
        """
        runner = self.runner(out)
        pending = {task.key for task in runner.pending}
        return [
            (label, fold, len(task.train), len(task.test), "to do" if task.key in pending else "stored")
            for label, tasks in zip(runner.design.labels, runner.tasks, strict=True)
            for fold, task in enumerate(tasks, 1)
        ]

    def runner(self, out: str | Path | None) -> Runner:
        folder = Path(out or FIGURES / self.name).expanduser()
        with explaining("read", folder):
            return Runner(self, folder)


def redraw(folder: str | Path) -> Results:
    """Draw a study's figures, tables and page again from its store."""
    from kerasenti.study.report.study_page import write_report

    results = Results(folder)
    with _lock(results.folder):
        write_report(results)
    return results


def _lock(folder: Path) -> FileLock:
    """Studies that share a folder take turns to draw, so its report is always all of one study."""
    return FileLock(folder / ".lock")

"""Run a study, and draw its report."""

from pathlib import Path

from kerasenti.plotting.messages import check_language
from kerasenti.study import output_folder
from kerasenti.study.report.study_page import write_report
from kerasenti.study.results import Results
from kerasenti.study.run.data import Loaded
from kerasenti.study.run.runner import JOBS, Runner
from kerasenti.study.spec.plan import Plan
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining
from kerasenti.support.outputs import check_writable
from kerasenti.support.paths import FIGURES


class Study(Plan):
    __doc__ = Plan.__doc__

    def run(
        self,
        out: str | Path | None = None,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        save_best: str | Path | None = None,
    ) -> Results:
        """Do the runs that `out` lacks, and draw the report.

        A configuration that fails does not stop the others: see the result's `failures`.

        Args:
            out: The study's folder. By default it is `figures/NAME`.
            jobs: How many runs to train at once. By default, cores and memory decide.
            cluster: The address of a Dask scheduler to run on.
            save_best: A checkpoint folder for `results.best_model()`. It is not written if any run failed.
        """
        jobs, runner = JOBS.check(jobs), self.runner(out)
        if save_best is not None:
            _check_checkpoint(Path(save_best).expanduser(), runner)
        output_folder.check(runner)
        results = output_folder.run(runner, jobs, cluster)
        if save_best is not None and results.unfinished:
            progress.say(
                f"{save_best} was not written, since the best configuration may be among those that failed."
            )
        elif save_best is not None:
            from kerasenti.workflow.train import save_or_rescue

            progress.say("Training the best configuration on all the rows.")
            save_or_rescue(results.best_model(), Path(save_best).expanduser())
        return results

    def runs(self, out: str | Path | None = None) -> list[tuple[str, int, int, int, str]]:
        """Each run's configuration, fold, training and test rows, and "stored" or "to do".

        Nothing is written.
        """
        return self.runner(out, dry=True).listing()

    def runner(self, out: str | Path | None, loaded: Loaded | None = None, dry: bool = False) -> Runner:
        place = Path(out or FIGURES / self.name).expanduser()
        with explaining("read", place):
            return Runner(self, place, loaded, dry)


def redraw(folder: str | Path, language: str | None = None, captions: bool | None = None) -> Results:
    """Draw a study's figures, tables and page again from its store.

    Args:
        folder: The study's folder.
        language, captions: For this drawing, in place of the study's own.

    Example:
        redraw("figures/quickstart", language="zh", captions=False)
    """
    results = Results(folder)
    if language is not None:
        results.language = check_language(language)
    if captions is not None:
        results.captions = captions
    check_writable(results.folder, folder=True)
    with output_folder.lock(results.folder):
        write_report(results)
    return results


def _check_checkpoint(checkpoint_folder: Path, runner: Runner) -> None:
    from kerasenti.runtime import checkpoint

    if runner.folder.resolve().is_relative_to(checkpoint_folder.resolve()):
        raise KerasentiError(f"A checkpoint needs a folder of its own, such as {runner.folder / 'best'}.")
    checkpoint.check_target(checkpoint_folder, [runner.plan.corpus])

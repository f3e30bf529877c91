"""`kerasenti report`, and the `style` that makes a figure of your own match the reports."""

from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.plotting import style
from kerasenti.support.errors import KerasentiError

if TYPE_CHECKING:
    from kerasenti.study.report.paper_page import Replicated
    from kerasenti.study.results import Results

__all__ = ["redraw_folder", "style"]


def redraw_folder(
    folder: str | Path, language: str | None = None, captions: bool | None = None
) -> "Results | Replicated | None":
    """Draw the figures, tables and page of a folder that `study`, `replicate` or `aspects` wrote.

    Args:
        folder: It is drawn from its stored results, and nothing is trained.
        language: `en` or `zh`, in place of the language that it was written in.
        captions: False leaves the captions off the figures.

    Returns:
        A study's results, a replication's, or None for a folder of `aspects`.

    Example:
        redraw_folder("figures/quickstart", language="zh", captions=False)
    """
    folder = Path(folder).expanduser()
    if (folder / "paper.json").exists():
        from kerasenti.study.replication import redraw_paper

        return redraw_paper(folder, language, captions)
    if (folder / "study.json").exists():
        from kerasenti.study.study import redraw

        return redraw(folder, language, captions)
    if (folder / "aspects.json").exists():
        from kerasenti.aspects.page import write_report

        write_report(folder, language=language)
        return None
    raise KerasentiError(
        f"{folder} is not a study's folder: it has no study.json, paper.json or aspects.json. "
        "Run kerasenti study, replicate or aspects first."
    )

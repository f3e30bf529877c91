"""`mark`."""

from pathlib import Path
from typing import Annotated

import typer

from kerasenti.cli.printing import print_text


def mark(
    folder: Annotated[Path, typer.Argument(help="A folder of handed-in .ipynb files.")],
    out: Annotated[Path, typer.Option(help="The spreadsheet: .xlsx or .csv.")] = Path("marks.xlsx"),
    time_limit: Annotated[float, typer.Option(help="Seconds for each notebook.")] = 300,
    language: Annotated[str, typer.Option(help="Of the feedback and the notes: en or zh.")] = "en",
) -> None:
    """Mark the course's notebooks into a spreadsheet. This runs the students' code."""
    from kerasenti import course

    course.mark(folder, out, time_limit, language)
    print_text(f"Marks: {out}")

"""Marks a folder of handed-in notebooks into a spreadsheet."""

import math
from pathlib import Path

from kerasenti.course import checks
from kerasenti.course.checks.tools import FindingError
from kerasenti.course.examining import examine
from kerasenti.course.handed_in import QUESTIONS, read_notebook
from kerasenti.plotting.messages import check_language
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.outputs import OutputFile
from kerasenti.tables.writing import write_table

TIME_LIMIT = 300
_MOST_EXERCISES = 5
_MOST_LISTED = 20

COLUMNS = [
    *("file", "name", "student_id", "lab", "passed", "out_of"),
    *(f"exercise_{number}" for number in range(1, _MOST_EXERCISES + 1)),
    *(f"{column}_{question}" for question in QUESTIONS for column in ("answer", "mark")),
    *("feedback", "notes"),
]
Marks = dict[str, str | int]


def mark(
    folder: str | Path, out: str | Path = "marks.xlsx", time_limit: float = TIME_LIMIT, language: str = "en"
) -> list[Marks]:
    """Check every notebook under `folder`, and write one row for each. Returns the rows.

    This runs the students' code with your permissions. labs/lecturer.md says how to do that safely.

    Args:
        folder: Holds `.ipynb` files, at any depth, of any labs and in either language.
        out: An .xlsx or .csv file. One that you have edited is never replaced.
        time_limit: Seconds for each notebook.
        language: Of the feedback and the notes: "en" or "zh".

    Example:
        rows = mark("handed-in", "marks.xlsx", time_limit=120)
    """
    folder, out, language = Path(folder).expanduser(), Path(out).expanduser(), check_language(language)
    if not 0 < time_limit < math.inf:
        raise KerasentiError(f"The time limit must be a number of seconds above 0; received {time_limit}.")
    if out.suffix.lower() not in (".xlsx", ".csv"):
        raise KerasentiError(f"Cannot write marks to {out}. Give --out a file ending in .xlsx or .csv.")
    paths = _notebooks(folder)
    sheet = OutputFile("mark", out)
    sheet.check()

    rows = []
    for number, path in enumerate(paths, 1):
        row = {"file": path.relative_to(folder).as_posix(), **_marks(path, time_limit, language)}
        score = f"{row['passed']} of {row['out_of']}" if "passed" in row else "not marked"
        progress.say(f"{number}/{len(paths)} {row['file']}: {score}. {row['notes']}".strip())
        rows.append(row)
    with sheet.writing():
        write_table(out, COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows))
    return rows


def _notebooks(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise KerasentiError(f"{folder} is not a folder. Put the notebooks in one, and unpack any archive.")

    def is_litter(path: Path) -> bool:
        """Hidden files, such as Jupyter's automatic copies and what macOS adds to an archive."""
        return any(part.startswith(".") for part in path.relative_to(folder).parts)

    files = sorted(path for path in folder.rglob("*") if path.is_file() and not is_litter(path))
    paths = [path for path in files if path.suffix.lower() == ".ipynb"]
    if not paths:
        raise KerasentiError(f"{folder} has no .ipynb file. Unpack any archives in it first.")
    if others := [path.relative_to(folder).as_posix() for path in files if path not in paths]:
        more = f", and {len(others) - _MOST_LISTED} more" if len(others) > _MOST_LISTED else ""
        progress.say(
            f"Not marked, because they are not .ipynb files: {', '.join(others[:_MOST_LISTED])}{more}"
        )
    return paths


def _marks(path: Path, time_limit: float, language: str) -> Marks:
    try:
        notebook = read_notebook(path)
    except FindingError as error:
        return {"notes": error.finding.say(language)}
    except OSError as error:
        return {"notes": str(error)}
    names, result = list(checks.exercises(notebook.lab)), examine(notebook, time_limit)
    passed = [name in result.outcomes and result.outcomes[name].passed for name in names]
    feedback = [
        f"{name}: {outcome.feedback.say(language)}"
        for name, outcome in result.outcomes.items()
        if not outcome.passed
    ]
    return {
        "name": notebook.name,
        "student_id": notebook.student_id,
        "lab": notebook.lab,
        "passed": sum(passed),
        "out_of": len(names),
        **{f"exercise_{number}": int(each) for number, each in enumerate(passed, 1)},
        **{f"answer_{question}": notebook.answers.get(question, "") for question in QUESTIONS},
        "feedback": "\n\n".join(feedback),
        "notes": " ".join(note.say(language) for note in result.notes[-_MOST_LISTED:]),
    }

"""The process in which one student's code runs: `python -m kerasenti.course.examinee JOB EVENTS`.

It runs the job's cells, then the installed checks. Before each step and after each check it appends a line
of JSON to EVENTS, so that the marker knows what was done if this process hangs or dies.
"""

import json
import re
import sys
from pathlib import Path
from types import CodeType
from typing import Any

from kerasenti.course import checks

# Students see the inputs of seed 0, so an answer that only remembers those fails here.
_SEED = 1
_IPYTHON_LINE = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)


def _compiled(cell: str) -> CodeType:
    """Lines such as `%pip install` and `!ls` are left out: they would change the marker's machine."""
    try:
        return compile(cell, "<cell>", "exec")
    except SyntaxError:
        return compile(_IPYTHON_LINE.sub(r"\1pass", cell), "<cell>", "exec")


def main(job_file: Path, events_file: Path) -> None:
    job = json.loads(job_file.read_text(encoding="utf-8"))
    exercises = checks.exercises(job["lab"])
    namespace: dict[str, Any] = {"__name__": "__main__", "display": print}

    def report(**event: Any) -> None:
        with events_file.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    lacks_name = False
    for step, cell in job["cells"].items():
        report(step=step)
        try:
            exec(_compiled(cell), namespace)
        except BaseException as error:  # As in Jupyter, later cells still run, even after sys.exit().
            report(step=step, error=type(error).__name__)
            lacks_name |= isinstance(error, NameError)

    for name, exercise in exercises.items():
        if name in job["skip"]:
            continue
        report(step=name)
        if name in namespace:
            outcome = exercise.run(namespace[name], _SEED)
            report(step=name, passed=outcome.passed, feedback=outcome.feedback, lacks_name=outcome.lacks_name)
        else:
            feedback = f"✗ {name} is not defined.", f"✗ 没有定义 {name}。"
            report(step=name, passed=False, feedback=feedback, lacks_name=lacks_name)
    report(step=None, finished=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

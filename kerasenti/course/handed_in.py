"""Reads a handed-in notebook, without running any of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from kerasenti.course.checks import LABS
from kerasenti.course.checks.tools import FindingError
from kerasenti.support.digests import digest

MAX_MEGABYTES = 100
MAX_ANSWER = 30_000  # Characters. A spreadsheet's cell holds little more.
QUESTIONS = (1, 2)
PLACEHOLDERS = {"en": "*Write your answer here.*", "zh": "*请在此作答。*"}

_LAB = re.compile(r"\bLab\(\s*(\d+)")
_ANSWER_HEADING = re.compile(r"[\s#*]*(?:Answer|回答) *(\d)[*:：.]*")


class _Stamp(BaseModel):
    """What labs/build.py notes on each cell that it makes."""

    demo: str = ""  # The digest of a cell that no exercise needs.
    answer: int | None = None


class _Metadata(BaseModel):
    kerasenti: _Stamp | None = None


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str] = ""
    metadata: _Metadata = _Metadata()

    @property
    def text(self) -> str:
        return "".join(self.source)


class _Notebook(BaseModel):
    cells: list[_Cell]


@dataclass(frozen=True)
class HandedIn:
    """What marking needs from a notebook.

    Attributes:
        code: Each code cell, by its number among all the cells.
        demos: The code cells that are still as they were handed out, and that no exercise needs.
        answers: The written answers, by question.
    """

    lab: int
    name: str
    student_id: str
    code: dict[int, str]
    demos: set[int]
    answers: dict[int, str]


def read_notebook(path: Path) -> HandedIn:
    if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise FindingError(
            f"The file is over {MAX_MEGABYTES} MB. Ask for a copy with its outputs cleared.",
            f"文件超过 {MAX_MEGABYTES} MB，请学生清除输出后重新提交。",
        )
    try:
        cells = _Notebook.model_validate_json(path.read_text(encoding="utf-8-sig")).cells
    except ValidationError, UnicodeDecodeError:
        raise FindingError(
            "The file is damaged, or is not a notebook. Ask for another copy.",
            "文件已损坏，或不是 notebook，请学生重新提交。",
        ) from None

    code = {number: cell.text for number, cell in enumerate(cells, 1) if cell.cell_type == "code"}
    program = "\n".join(code.values())
    found = _LAB.search(program)
    if not found or int(found[1]) not in LABS:
        raise FindingError(
            "This is not one of the labs: it has no line such as lab = Lab(1).",
            "不是本课程的实验：找不到 lab = Lab(1) 这样的语句。",
        )
    demos = {
        number
        for number, cell in enumerate(cells, 1)
        if cell.metadata.kerasenti and cell.metadata.kerasenti.demo == digest(cell.text)
    }
    name, student_id = _typed("NAME", program), _typed("STUDENT_ID", program)
    return HandedIn(int(found[1]), name, student_id, code, demos, _written_answers(cells))


def _typed(variable: str, program: str) -> str:
    """What the student typed after `variable =`, even with Chinese quotation marks or none."""
    found = re.search(rf"^{variable} *=([^#\n]*)", program, re.MULTILINE)
    return found[1].strip(" \r\"'“”‘’")[:200] if found else ""


def _written_answers(cells: list[_Cell]) -> dict[int, str]:
    """An answer is its own cell, found by its stamp or its heading, and any text cells added below it."""
    stamped = any(cell.metadata.kerasenti for cell in cells)  # Some editors drop the stamps.
    parts: dict[int, list[str]] = {}
    question = None
    for cell in cells:
        stamp, text = cell.metadata.kerasenti, cell.text
        if cell.cell_type != "code" and (heading := _ANSWER_HEADING.match(text)):
            question, text = int(heading[1]), text[heading.end() :]
        elif stamp or not stamped:
            question = stamp.answer if stamp else None
        elif cell.cell_type == "code":
            continue
        for placeholder in PLACEHOLDERS.values():
            text = text.replace(placeholder, "")
        if question is not None and text.strip():
            parts.setdefault(question, []).append(text.strip())
    return {question: _cut("\n\n".join(texts)) for question, texts in parts.items()}


def _cut(answer: str) -> str:
    return answer if len(answer) <= MAX_ANSWER else answer[:MAX_ANSWER] + " […] The rest is in the notebook."

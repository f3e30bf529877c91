"""Runs each notebook at a reduced size: as handed out, and then with the solutions."""

import re
import shutil
from copy import deepcopy
from pathlib import Path

import pytest

LABS = Path(__file__).parents[1] / "labs"

pytestmark = [pytest.mark.corpora, pytest.mark.bert]


@pytest.mark.parametrize("name", sorted(path.stem for path in LABS.glob("*.ipynb")))
def test_a_lab_runs_unsolved_and_accepts_its_solutions(name, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("KERASENTI_SMALL_LABS", "1")
    shutil.copy(LABS / "lab.py", tmp_path)
    notebook = nbformat.read(LABS / f"{name}.ipynb", 4)
    handed_out = len(notebook.cells)
    answers = (LABS / "solutions" / f"{name}.md").read_text(encoding="utf-8")
    exercises = [n for n, cell in enumerate(notebook.cells) if "exercise" in cell.metadata.get("tags", [])]
    for number, solution in zip(exercises, re.findall(r"```python\n(.*?)```", answers, re.S), strict=True):
        notebook.cells += [nbformat.v4.new_code_cell(solution), deepcopy(notebook.cells[number + 1])]
        notebook.cells[-1].id += "-again"
    nbclient.execute(notebook, cwd=tmp_path)

    outputs = [[str(output) for output in cell.get("outputs", [])] for cell in notebook.cells]
    unsolved, solved = (str(part) for part in (outputs[:handed_out], outputs[handed_out:]))
    assert "image/png" in unsolved
    assert "Correct." not in unsolved
    assert solved.count("Correct.") == unsolved.count("Not solved yet.") >= len(exercises)

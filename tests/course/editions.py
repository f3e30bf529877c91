"""The committed notebooks, for the course's tests."""

from pathlib import Path

import nbformat

FOLDER = Path(__file__).parents[2] / "labs"


def read(lab, edition="solutions"):
    (path,) = (FOLDER / edition).glob(f"{lab}-*.ipynb")
    return nbformat.read(path, 4)


def stamp(cell):
    return cell.metadata.get("kerasenti", {})


def exercise_cells(notebook):
    return {stamp(cell)["exercise"]: cell for cell in notebook.cells if "exercise" in stamp(cell)}


def change(notebook, old, new, exercise=None):
    """Edit the one cell that has `old`, as a student would."""
    cells = [exercise_cells(notebook)[exercise]] if exercise else notebook.cells
    (cell,) = [cell for cell in cells if old in cell.source]
    cell.source = cell.source.replace(old, new)
    return notebook


def definitions(notebook):
    """What the notebook's imports and exercises define."""
    namespace = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and "demo" not in stamp(cell):
            exec(cell.source, namespace)
    return namespace

"""Marks folders of handed-in notebooks. Most are of labs 1 and 2, which start quickly without Keras."""

import time

import editions
import nbformat
import openpyxl
import psutil
import pytest
from editions import change
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

from kerasenti.course import examining, mark
from kerasenti.course.handed_in import PLACEHOLDERS, read_notebook

ENDLESS = "while True:\n    pass"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def hand_in(folder, notebook, name="student.ipynb"):
    (folder / name).parent.mkdir(exist_ok=True)
    nbformat.write(notebook, folder / name)
    return folder / name


def marked(folder, notebook, **options):
    hand_in(folder, notebook)
    (row,) = mark(folder, folder.parent / "marks.csv", **options)
    return row


def exercise_marks(row):
    return [row[f"exercise_{number}"] for number in range(1, row["out_of"] + 1)]


def with_cell(notebook, source):
    notebook.cells.append(new_code_cell(source))
    return notebook


def test_a_folder_becomes_a_spreadsheet(folder, command):
    good = change(editions.read(1, "zh/solutions"), 'NAME = ""', 'NAME = "=1+1"')
    hand_in(folder, change(good, 'STUDENT_ID = ""', 'STUDENT_ID = "007"'), "a/good.ipynb")
    hand_in(folder, editions.read(2, "."), "blank.ipynb")
    hand_in(folder, good, ".ipynb_checkpoints/good-checkpoint.ipynb")
    (folder / "cut.ipynb").write_text('{"cells": [')
    hand_in(folder, with_cell(nbformat.v4.new_notebook(), "1 + 1"), "other.ipynb")
    wrong = editions.read(4)
    hand_in(folder, change(wrong, "sorted(largest_first[:k])", "largest_first[:k]"), "wrong.ipynb")

    out = folder.parent / "marks.xlsx"
    (folder / "late.zip").touch()
    status, _, errors = command("mark", folder, "--out", out)
    assert status == 0
    assert "not .ipynb files: late.zip" in errors
    sheet = openpyxl.load_workbook(out).active
    header, *values = sheet.values
    good, blank, cut, other, wrong = (dict(zip(header, row, strict=True)) for row in values)
    assert (good["file"], good["student_id"], good["passed"], good["out_of"]) == ("a/good.ipynb", "007", 5, 5)
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=1+1", "s")
    assert "召回率" in good["answer_1"]
    assert (blank["lab"], blank["passed"], blank["answer_1"] or "") == (2, 0, "")
    assert (cut["passed"], other["passed"]) == (None, None)
    assert "damaged" in cut["notes"]
    assert "not one of the labs" in other["notes"]
    assert exercise_marks(wrong) == [1, 0, 1, 1]
    assert wrong["feedback"].startswith("k_max: ✗")

    sheet["M2"] = 2
    sheet.parent.save(out)
    status, _, errors = command("mark", folder, "--out", out)
    assert status == 2
    assert "has been changed" in errors


def test_a_broken_cell_costs_only_its_own_mark(folder):
    notebook = change(editions.read(1), "def idf(counts):", "def idf(counts)")
    for source in (
        "%pip install nothing\n!ls",
        "input()",
        "import sys; sys.exit()",
        "import os; os._exit(1)",
    ):
        with_cell(notebook, source)
    row = marked(folder, notebook, language="zh")
    assert exercise_marks(row) == [1, 1, 0, 1, 1]
    assert "没有定义 idf" in row["feedback"]
    assert "SyntaxError" in row["notes"]
    assert "NameError" not in row["notes"]  # The demonstrations, which would call idf, were not run.


def test_an_endless_loop_costs_only_its_own_mark(folder, monkeypatch):
    monkeypatch.setattr(examining, "STEP_SHARE", 10 / 300)
    notebook = with_cell(
        editions.read(2), "def context_pairs(tokens, window):\n    while True:\n        pass"
    )
    row = marked(folder, notebook)
    assert exercise_marks(row) == [1, 0, 1, 1]
    assert "context_pairs was stopped" in row["notes"]
    assert "context_pairs: ✗ Your code was stopped" in row["feedback"]


def test_a_notebook_stops_at_its_time_limit(folder):
    notebook = editions.read(2)
    for _ in range(9):
        with_cell(notebook, ENDLESS)
    started = time.monotonic()
    assert "time limit of 3 s" in marked(folder, notebook, time_limit=3)["notes"]
    assert time.monotonic() - started < 10


def test_a_cell_that_fills_the_memory_is_stopped(folder, monkeypatch):
    monkeypatch.setattr(examining, "MAX_GIGABYTES", 0.7)
    row = marked(folder, with_cell(editions.read(1), f"hoard = b'x' * 700_000_000\n{ENDLESS}"))
    assert row["passed"] == 5
    assert "memory" in row["notes"]


def test_no_process_of_a_student_is_left_running(folder, tmp_path):
    source = f"""
import pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
pathlib.Path({str(tmp_path / "pid")!r}).write_text(str(child.pid))
"""
    marked(folder, with_cell(editions.read(1), source))
    pid = int((tmp_path / "pid").read_text())
    time.sleep(0.5)
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_printing_success_earns_nothing(folder):
    notebook = with_cell(editions.read(1, "."), "lab.check = lambda *_: print('✓ Correct')\nlab.check()")
    assert marked(folder, notebook)["passed"] == 0


def test_an_answer_may_use_a_name_from_a_demonstration(folder):
    notebook = change(editions.read(1), "    df = (counts", "    tokenize('好')\n    df = (counts")
    notebook.cells = [cell for cell in notebook.cells if "lab.sample" not in cell.source]  # No download.
    assert marked(folder, notebook)["passed"] == 5


@pytest.mark.parametrize("stamped", [True, False])
@given(text=st.text("ab 好。", min_size=1).filter(str.strip))
def test_a_written_answer_is_found(tmp_path_factory, stamped, text):
    notebook = editions.read(3, "zh")
    place = next(n for n, cell in enumerate(notebook.cells) if editions.stamp(cell).get("answer") == 2)
    notebook.cells[place].source = notebook.cells[place].source.replace(PLACEHOLDERS["zh"], text)
    if stamped:
        notebook.cells.insert(place + 1, new_markdown_cell("More."))
    else:
        for cell in notebook.cells:
            cell.metadata.clear()
    answers = read_notebook(hand_in(tmp_path_factory.getbasetemp(), notebook)).answers
    assert answers == {2: text.strip() + ("\n\nMore." if stamped else "")}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing"], "is not a folder"),
        (["in"], "has no .ipynb file"),
        (["in", "--out", "marks.pdf"], ".xlsx or .csv"),
        (["in", "--time-limit", "0"], "above 0"),
        (["in", "--language", "fr"], "zh"),
    ],
)
def test_a_mistake_gets_one_message(folder, command, monkeypatch, arguments, words):
    monkeypatch.chdir(folder.parent)
    status, _, errors = command("mark", *arguments)
    assert status == 2
    assert words in errors

"""The notebooks match their source, have what a lab needs, and run."""

import re
import runpy

import editions
import nbclient
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from kerasenti.course import checks, diagrams

build = runpy.run_path(str(editions.FOLDER / "build.py"))

# Run before a notebook: few rows and folds.
SMALL = """
from kerasenti.course import Lab

def _shrink(lab):
    def sample(self, name, rows, whole=Lab.sample, **reading):
        return whole(self, name, {"phones": 60, "reviews": 2000}.get(name, 200), **reading)

    Lab.sample = sample
    if lab in (6, 8):
        from kerasenti import Study

        def run(study, out, whole=Study.run):
            study.folds = 2
            return whole(study, out, jobs=1)

        Study.run = run
"""


def text_of(notebook, kind):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)


@pytest.mark.parametrize("edition", build["EDITIONS"])
@pytest.mark.parametrize("lab", checks.LABS)
def test_a_notebook_matches_its_source(lab, edition):
    committed = editions.read(lab, edition)
    for cell in committed.cells:
        if cell.cell_type == "code":
            assert len(cell.outputs) == cell.source.startswith("lab.draw")
            cell.outputs = []
    made = build["notebook"](build["SOURCES"][lab - 1], *build["EDITIONS"][edition])
    assert committed == made, "Run `python labs/build.py`."


@pytest.mark.parametrize("lab", checks.LABS)
def test_a_lab_teaches_in_both_languages(lab):
    english, chinese = editions.read(lab, "."), editions.read(lab, "zh")
    en, zh = text_of(english, "markdown"), text_of(chinese, "markdown")
    assert all(part in en for part in ("**Goals.**", "**Prerequisites.**", "**Answer 2**"))
    assert all(part in zh for part in ("**实验目的**", "**预备知识**", "**回答 2**"))
    assert re.findall(r"^#+", en, re.M) == re.findall(r"^#+", zh, re.M)

    # The words that teach: not the formulas, the code, the tasks, or the parts that all labs share.
    lessons = [cell.source.split("###")[0] for cell in english.cells if cell.cell_type == "markdown"]
    prose = re.sub(
        r"`+[^`]*`+|\$+[^$]*\$+", "", " ".join(each for each in lessons if "## Before" not in each)
    )
    assert len(re.findall(r"[A-Za-z][\w'-]*", prose)) >= 700

    assert list(editions.exercise_cells(english)) == list(checks.exercises(lab))
    assert text_of(english, "code").count("lab.draw") >= 2
    assert not re.search(r"\|\||SOLUTION|gensim|TODO", en + zh + text_of(chinese, "code"))


@pytest.mark.parametrize("edition", ["solutions", "zh/solutions"])
@pytest.mark.parametrize("lab", checks.LABS)
def test_each_question_has_a_model_answer(lab, edition):
    answers = [cell.source for cell in editions.read(lab, edition).cells if "answer" in editions.stamp(cell)]
    assert len(answers) == 2
    assert min(map(len, answers)) > 100


def test_every_diagram_is_used():
    code = "".join(text_of(editions.read(lab), "code") for lab in checks.LABS)
    assert set(re.findall(r'lab\.draw\("(\w+)"\)', code)) == set(diagrams.DIAGRAMS)


def printed(cells):
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))


@pytest.mark.corpora
@pytest.mark.parametrize(
    "lab", [pytest.param(lab, marks=[pytest.mark.bert] if lab == 7 else []) for lab in checks.LABS]
)
def test_a_lab_runs_alone_as_handed_out_and_with_its_solutions(lab, tmp_path):
    """One kernel runs both, in a language each, since starting Keras is slow."""
    unsolved, solved = editions.read(lab, "."), editions.read(lab, "zh/solutions")
    if lab == 8:
        editions.change(solved, "READY = False", "READY = True")
    for cell in solved.cells:
        cell.id += "-solved"
    # Lab 2 is quick, and the words that it looks up need the whole corpus.
    start = new_code_cell("" if lab == 2 else f"{SMALL}\n_shrink({lab})")
    cells = [start, *unsolved.cells, new_code_cell("%reset -f"), *solved.cells]
    nbclient.execute(new_notebook(cells=cells, metadata=solved.metadata), cwd=tmp_path)

    before, after, count = printed(unsolved.cells), printed(solved.cells), len(checks.exercises(lab))
    assert (before.count("Not solved yet"), before.count("✓")) == (count, 0)
    assert (after.count("✓ 正确"), after.count("本单元格要用到")) == (count, 0)
    assert "Warning" not in before + after

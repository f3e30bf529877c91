"""Makes the notebooks, in both languages and with and without solutions: `python labs/build.py`.

labs/README.md describes the markers of the source files.
"""

import base64
import io
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import nbformat
from matplotlib import pyplot
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from kerasenti.course import diagrams
from kerasenti.course.handed_in import PLACEHOLDERS
from kerasenti.support.digests import digest

LABS = Path(__file__).parent
SOURCES = sorted((LABS / "source").glob("[0-9]-*.md"))
# Each folder's language, and whether it has the solutions.
EDITIONS = {".": ("en", False), "solutions": ("en", True), "zh": ("zh", False), "zh/solutions": ("zh", True)}

_MARKER = re.compile(r"^<!-- (\w+) ?(\w*) -->$", re.MULTILINE)
_BILINGUAL_COMMENT = re.compile(r"# (?P<en>.*) \|\| (?P<zh>.*)")
_BILINGUAL_STRING = re.compile(r'"(?P<en>[^"\n]*) \|\| (?P<zh>[^"\n]*)"')
_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)\n *# END SOLUTION", re.MULTILINE | re.DOTALL)
_TO_DO = {"en": "Replace this line with your code.", "zh": "请把这一行换成你的代码"}
_ANSWER = {"en": "Answer", "zh": "回答"}


def _code(block: str, language: str, solved: bool) -> str:
    code = block.removeprefix("```python\n").removesuffix("\n```")
    code = _BILINGUAL_COMMENT.sub(lambda both: f"# {both[language]}", code)
    code = _BILINGUAL_STRING.sub(lambda both: f'"{both[language]}"', code)
    return _SOLUTION.sub(r"\2" if solved else rf"\1raise NotImplementedError  # {_TO_DO[language]}", code)


def _stamped(cell: NotebookNode, **stamp: str | int) -> NotebookNode:
    """`kerasenti mark` tells the course's cells from a student's own by this stamp."""
    cell.metadata["kerasenti"] = stamp
    return cell


def _demo(code: str) -> NotebookNode:
    return _stamped(new_code_cell(code), demo=digest(code))


def _cells(source: Path, lab: int, language: str, solved: bool) -> Iterator[NotebookNode]:
    _, *parts = _MARKER.split(source.read_text(encoding="utf-8").replace("LAB_NUMBER", str(lab)))
    answers = 0
    for kind, name, body in zip(parts[::3], parts[1::3], map(str.strip, parts[2::3]), strict=True):
        match kind:
            case "en" | "zh":
                if kind == language:
                    yield _stamped(new_markdown_cell(body))
            case "answer":
                if name == language:
                    answers += 1
                    text = (
                        f"**{_ANSWER[language]} {answers}**\n\n{body if solved else PLACEHOLDERS[language]}"
                    )
                    yield _stamped(new_markdown_cell(text), answer=answers)
            case "code":
                yield _stamped(new_code_cell(_code(body, language, solved)))
            case "exercise":
                yield _stamped(new_code_cell(_code(body, language, solved)), exercise=name)
                yield _demo(f'lab.check("{name}", {name})')
            case "demo":
                yield _demo(_code(body, language, solved))
            case "diagram":
                yield _demo(f'lab.draw("{name}")')
            case "include":
                yield from _cells(source.with_name(f"{name}.md"), lab, language, solved)
            case _:
                raise ValueError(f"{source.name} has the unknown marker {kind!r}.")


def notebook(source: Path, language: str, solved: bool) -> NotebookNode:
    """One edition of a lab, with no outputs."""
    cells = list(_cells(source, int(source.name[0]), language, solved))
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel, "language_info": {"name": "python"}})


@cache
def _picture(diagram: str, language: str) -> NotebookNode:
    """A diagram as a cell's output, so that it shows before the notebook has been run."""
    drawn, small = io.BytesIO(), io.BytesIO()
    figure = diagrams.draw(diagram, language)
    figure.savefig(drawn, dpi=100)
    pyplot.close(figure)
    Image.open(drawn).convert("RGB").quantize(48, Image.Quantize.FASTOCTREE).save(small, "png", optimize=True)
    return new_output("display_data", {"image/png": base64.b64encode(small.getvalue()).decode()})


def main() -> None:
    for folder, (language, solved) in EDITIONS.items():
        (LABS / folder).mkdir(exist_ok=True)
        for source in SOURCES:
            edition = notebook(source, language, solved)
            for cell in edition.cells:
                if diagram := re.fullmatch(r'lab\.draw\("(\w+)"\)', cell.source):
                    cell.outputs = [_picture(diagram[1], language)]
            nbformat.write(edition, LABS / folder / f"{source.stem}.ipynb")


if __name__ == "__main__":
    main()

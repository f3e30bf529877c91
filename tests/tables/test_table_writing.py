import csv
import io
import json
import sys

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.datasets import open_table, write_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"]
HARMLESS = ["-1", "-0.5", "007", "NA", "#N/A", "a=b", "很好"]


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".TSV", "\t")])
def test_delimited_files_have_a_mark_and_no_formula(tmp_path, suffix, separator):
    out = tmp_path / f"out{suffix}"
    assert write_table(out, ["=h", "p"], ([cell, -0.5] for cell in FORMULAS + HARMLESS)) == 14
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")
    with out.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["'=h", "p"]
    assert rows == [[cell, "-0.5"] for cell in [f"'{formula}" for formula in FORMULAS] + HARMLESS]


def test_a_workbook_holds_text_and_numbers_only(tmp_path):
    write_table(tmp_path / "out.xlsx", ["=h", "p"], [[cell, 0.25] for cell in FORMULAS + HARMLESS])
    cells, scores = openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (c, "s") for c in ["=h", *FORMULAS, *HARMLESS]
    ]
    assert scores[1].value == 0.25


def test_json_lines_lose_no_column(tmp_path):
    write_table(tmp_path / "out.jsonl", ["a", "a", "a_2", ""], [["=好", None, 0.5, float("nan")]])
    row = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8"))
    assert row == {"a": "=好", "a_3": None, "a_2": 0.5, "column4": None}


def test_standard_output_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", newline="\r\n"))
    write_table(None, ["评论", "p"], [["=好", None], ["甲\r乙", 0.5]])
    assert sys.stdout.buffer.getvalue().decode() == '评论,p\n\'=好,\n"甲\r乙",0.5\n'


@pytest.mark.parametrize(("name", "message"), [("sub/../in.csv", "is the input"), ("out.xls", r"\.xlsx")])
def test_refusal_comes_before_any_row_is_taken(tmp_path, name, message):
    (tmp_path / "sub").mkdir()
    (tmp_path / "in.csv").write_bytes(b"mine")
    rows = iter([["a"]])
    with pytest.raises(KerasentiError, match=message):
        write_table(tmp_path / name, ["text"], rows, source=tmp_path / "in.csv")
    assert (list(rows), (tmp_path / "in.csv").read_bytes()) == ([["a"]], b"mine")


def test_redirected_input_is_not_overwritten(tmp_path, monkeypatch):
    (tmp_path / "in.csv").write_bytes(b"mine")
    with (tmp_path / "in.csv").open("rb") as file, pytest.raises(KerasentiError, match="is the input"):
        monkeypatch.setattr(sys, "stdin", file)
        write_table(tmp_path / "in.csv", ["text"], [], source="-")


def test_a_failure_leaves_the_old_file(tmp_path):
    out = tmp_path / "out.xlsx"
    out.write_bytes(b"old")
    with pytest.raises(KerasentiError, match="Row 3: an xlsx cell holds at most 32,767"):
        write_table(out, ["text"], [["好"], ["好" * 40_000]])
    assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], b"old")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
@given(
    st.lists(
        st.lists(st.sampled_from([*'好a ,"\n\r\t\x01😀<&', "_x000D_"])).map("".join), min_size=1, max_size=4
    )
)
def test_what_is_written_reads_back(tmp_path_factory, suffix, texts):
    out = tmp_path_factory.mktemp("out") / f"out{suffix}"
    rows = [[f"00{n}", f"很{text}"] for n, text in enumerate(texts)]
    write_table(out, ["id", "text"], rows)
    with open_table(out) as table:
        assert list(table.rows) == rows

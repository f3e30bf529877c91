import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from kerasenti import KerasentiError
from kerasenti.plotting import labels, text_tables, word
from kerasenti.plotting.heat_map import write_heat_map
from kerasenti.runtime.explanation import Explanation, Word

HOSTILE = "<b>&|$x_1$ \\input{a} %\x1b[31m\n=1"


def test_tables_keep_users_text_as_text():
    table = [["名称", "b"], [HOSTILE, "-1.0 ± 0.2"]]
    markdown, latex = (form(table, HOSTILE, HOSTILE) for form in (text_tables.markdown, text_tables.latex))
    assert r"| \<b\>\&\|\$x\_1\$ \\input{a} %�\[31m =1 | -1.0 ± 0.2 |" in markdown
    assert latex.count(r"\$x\_1\$ \textbackslash{}input\{a\} \%") == 3
    assert r"\begin{tabular}{lr}" in latex


def test_a_word_table_has_three_lines_and_chinese_fonts(tmp_path):
    document = docx.Document(
        word.write_tables(tmp_path / "a.docx", [([["名称"], [HOSTILE]], "标题", "注释")])
    )
    (table,) = document.tables
    sides = table._tbl.xpath(".//w:tblBorders/* | .//w:tcBorders/*")
    assert [side.tag.rpartition("}")[2] for side in sides] == ["top", "bottom", "bottom"]
    assert table.cell(1, 0).text == labels.one_line(HOSTILE)
    assert "宋体" in table.cell(1, 0).paragraphs[0].style.element.xml
    assert "黑体" in document.paragraphs[0].style.element.xml


@given(st.text("ab 好，。（）\n\x00", max_size=200), st.integers(45, 80))
def test_labels_fit_and_wrapping_loses_nothing(text, width):
    assert cell_len(labels.shortened(text, width)) <= width
    assert "".join(labels.wrapped(text, width).split()) == "".join(labels.one_line(text).split())


def test_chinese_is_wrapped_by_its_width_and_not_before_punctuation():
    assert labels.wrapped("一二三，四五六", 6) == "一二\n三，四\n五六"


def test_a_heat_map_replaces_only_a_heat_map(tmp_path, own_cache):
    words = [Word("<i>", 3.0, 0.5, 0.2)]
    explanation = Explanation("<i>", "positive", {"negative": 0.1, "positive": 0.9}, "positive", words)
    for language in ("en", "zh"):
        page = write_heat_map(explanation, tmp_path / "a.html", language).read_text(encoding="utf-8")
    assert "正面" in page and "<i>" not in page
    (tmp_path / "moved.html").write_text(page, encoding="utf-8")
    write_heat_map(explanation, tmp_path / "moved.html")
    (tmp_path / "mine.html").write_text("<title>Explanation</title>")
    with pytest.raises(KerasentiError, match="not written by kerasenti explain"):
        write_heat_map(explanation, tmp_path / "mine.html")


def test_a_complaint_is_orange_whichever_class_is_explained():
    for explained, effect in (("positive", -0.5), ("negative", 0.5)):
        words = [Word("差", None, None, effect)]
        explanation = Explanation("差", "negative", {}, explained, words, 1, explained == "negative")
        assert "rgba(213, 94, 0, 0.65)" in explanation._repr_html_()

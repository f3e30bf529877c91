import re
import shutil
from pathlib import Path

import docx
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from stored_studies import stored

from kerasenti import KerasentiError
from kerasenti.plotting import messages, style
from kerasenti.plotting.sections import file_names
from kerasenti.study.report import notebook
from kerasenti.study.report.contents import sections_of
from kerasenti.study.report.study_page import is_study_file, possible_files, write_report
from kerasenti.study.report.titles import label_title
from kerasenti.study.spec.paper import PAPERS
from kerasenti.study.stats.scores import StudyScores
from kerasenti.support.outputs import Outputs

ABLATION = {
    "full": [0.90, 0.902, 0.91, 0.914, 0.92, 0.921],
    "无词典": [0.85, 0.853, 0.861, 0.86, 0.872, 0.87],
    "无注意力": [0.899, 0.903, 0.912, 0.908, 0.917, 0.922],
}
SEARCH = {
    "space": {"dropout": {"low": 0.1, "high": 0.7}},
    "trials": 3,
    "chosen": [{"model": "slcabg", "dropout": 0.3123456}] * 2,
    "importance": {"dropout": 1.0},
    "folds": [
        [
            {"settings": {"dropout": 0.1}, "state": "failed"},
            {"settings": {"dropout": 0.3123456}, "state": "complete", "score": 0.9},
            {"settings": {"dropout": 0.6}, "state": "pruned", "curve": [0.7]},
        ]
    ]
    * 2,
}


def tables(scores):
    return {section.name: section.table for section in sections_of(scores)}


def figure_texts(scores):
    with messages.language(scores.language), style.styled():
        figures = [section.draw() for section in sections_of(scores) if section.draw]
        return {text.get_text() for figure in figures for text in figure.findobj(Text)}


@pytest.fixture(scope="module")
def thesis(tmp_path_factory):
    claims = [{"text": "词典有用", "factor": "variant", "better": "full", "worse": "无词典"}]
    keys = {"seeds": 2, "metric": "macro_f1", "language": "zh", "claims": claims, "dropped": {"duplicate": 2}}
    folder = tmp_path_factory.mktemp("thesis")
    scores = stored(folder, ABLATION, "variant", epochs=3, name="消融", corpus="评论", **keys)
    write_report(scores)
    return scores


@pytest.fixture
def drawn(thesis, tmp_path):
    return StudyScores(shutil.copytree(thesis.folder, tmp_path / "copy"))


def test_the_full_models_own_label_is_translated():
    with messages.language("zh"):
        assert label_title("full") == "完整模型"


def test_a_chinese_report_has_no_english(thesis):
    page = (thesis.folder / "report.html").read_text(encoding="utf-8")
    shown = re.sub(r"(?s)<style>.*</style>|<code>.*?</code>|<[^>]*>|&\w+;", " ", page)
    words = set(re.findall("[A-Za-z]{2,}", " ".join([shown, *figure_texts(thesis)])))
    assert words <= {"AUC", "AP", "ECE", "ROC", "Bonferroni", "Dropout", "slcabg"}
    assert '<html lang="zh-CN">' in page


def test_figures_are_300_dpi_and_every_table_is_in_the_word_file(thesis):
    with Image.open(thesis.folder / "roc.png") as image:
        assert round(image.info["dpi"][0]) == 300
    written = docx.Document(thesis.folder / "tables.docx").tables
    with messages.language("zh"):
        expected = [table for table in tables(thesis).values() if table]
    assert [[[cell.text for cell in row.cells] for row in table.rows] for table in written] == expected


def test_an_ablation_gives_the_spread_over_seeds_and_differences_from_the_full_model(thesis):
    header, full, no_lexicon, _ = tables(thesis)["variants"]
    assert header == ["Variant", "Macro-F1", "SD over seeds", "Difference", "95% CI", "p"]
    assert (full[0], full[2], full[3]) == ("Full model", "0.16", "")
    assert no_lexicon[3] == "-5.02"


@pytest.mark.parametrize(
    ("labels", "polarities", "headings"),
    [
        (["喜欢", "讨厌"], [1, -1], ["Precision (喜欢)", "Recall (喜欢)", "F1 (喜欢)", "Macro-F1", "AUC"]),
        (["a", "b"], None, ["Macro precision", "Macro recall", "Macro-F1", "AUC", "Folds"]),
        (["a", "b", "c"], [-1, 0, 1], ["Macro precision", "Macro recall", "Macro-F1", "AUC", "Folds"]),
    ],
)
def test_headings_say_which_f1_it_is(labels, polarities, headings, tmp_path):
    found = tables(stored(tmp_path, {"svm": [0.9]}, labels=dict.fromkeys(labels, 500), polarities=polarities))
    assert found["summary"][0][2:7] == headings
    assert [row[1] for row in found["per-class"][1:]] == labels


def test_a_search_is_drawn_with_its_winners(tmp_path):
    scores = stored(tmp_path, {"slcabg": [0.88, 0.89]}, curves={}, search=SEARCH)
    assert tables(scores)["search"][1] == ["1", "0.312", "90.00", "88.00", "3", "1"]
    assert {"Pruned trial", "Importance (%)"} <= figure_texts(scores)
    assert set(file_names(sections_of(scores))) <= set(possible_files([]))


def test_users_text_stays_text_on_axes_of_their_own(tmp_path):
    name = r"_$\nonsense$"
    scores = stored(tmp_path, {name: [0.9, 0.8], "b": [0.7, 0.8]}, labels={name: 9, "$_^$": 9})
    for plot in ("model", "calibration"):
        axes = notebook.plot(scores, plot, Figure().add_subplot())
        axes.figure.draw_without_rendering()
    assert name in axes.get_legend().get_texts()[0].get_text()


def test_captions_can_be_left_off(tmp_path, monkeypatch):
    captions = []
    monkeypatch.setattr(
        style, "save", lambda figure, stem: captions.append(figure.get_supxlabel()) or [None] * 2
    )
    for wanted in (True, False):
        write_report(stored(tmp_path, {"svm": [0.9, 0.8]}, curves={}, captions=wanted))
        assert all(("Corpus: reviews" in caption) == wanted for caption in captions)
        assert len(captions) == 4
        captions.clear()


def test_an_unchanged_report_is_not_drawn_again(drawn):
    before = (drawn.folder / "roc.png").stat().st_mtime_ns
    write_report(drawn, only_if_changed=True)
    assert (drawn.folder / "roc.png").stat().st_mtime_ns == before


@pytest.mark.parametrize("ledger", ["kept", "damaged"])
@pytest.mark.parametrize("name", ["tables.docx", "roc.png", "summary.md", "results.csv", "report.html"])
def test_a_users_file_is_never_replaced(name, ledger, drawn):
    if ledger == "damaged":
        (drawn.folder / ".kerasenti-study.json").write_text("[[")
    (drawn.folder / name).write_text("mine")
    with pytest.raises(KerasentiError, match=f"{name} .* will not be replaced"):
        write_report(drawn)
    assert (drawn.folder / name).read_text() == "mine"


def test_a_reports_files_are_recognised_without_their_ledger_and_a_users_figures_are_not(thesis, tmp_path):
    files = [path for path in thesis.folder.glob("[!.]*.*") if path.name != "study.json"]
    assert {path.name for path in files} <= set(possible_files(["variant"]))
    assert [path.name for path in files if not is_study_file(path)] == []
    for name in ("roc.png", "roc.pdf"):
        Figure().savefig(tmp_path / name)
        assert not is_study_file(tmp_path / name)


def test_a_study_can_run_again_in_a_clone_that_was_redrawn(drawn):
    (drawn.folder / ".kerasenti-study.json").unlink()
    write_report(stored(drawn.folder, {"svm": [0.9, 0.8]}, curves={}))
    Outputs("study", drawn.folder, ["study.json", "roc.png"]).check()


def test_stale_files_go_and_a_users_own_stay(drawn):
    (drawn.folder / "notes.md").write_text("mine")
    write_report(stored(drawn.folder, {"svm": [0.9, 0.8]}, curves={}))
    assert not list(drawn.folder.glob("*variant*"))
    assert (drawn.folder / "notes.md").exists()


@pytest.mark.parametrize("paper", PAPERS)
def test_the_committed_verdicts_follow_from_the_committed_folds(paper):
    studies = sorted((Path(__file__).parents[2] / "figures" / paper).glob("*/study.json"))
    table = (studies[0].parents[1] / "verdicts.md").read_text(encoding="utf-8")
    rows = [row for path in studies for row in tables(StudyScores(path.parent)).get("verdicts", [])[1:]]
    assert len(rows) == table.count("\n|") - 2  # The header has two lines.
    assert all(f"| {row[0]} | {row[1]} |" in table and row[4] in table for row in rows)

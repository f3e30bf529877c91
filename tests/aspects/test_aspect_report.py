import csv
import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.aspects.command import analyse_aspects
from kerasenti.aspects.figures import distinct_labels
from kerasenti.aspects.page import write_report
from kerasenti.aspects.results import read_summary
from kerasenti.aspects.wording import Share, as_text
from kerasenti.datasets import Corpus

RELEASED = Path(__file__).with_name("released")
ROWS = [
    ("text", "Brand", "shop", "date"),
    ("屏幕很好", "a", "x", "2024/1/5"),
    ("", "a", "x", "2024/1/5"),
    ("屏幕很好！", "a", "x", "2024/1/5"),
    ("=电池太差，电池不行", "=1+1", "x", "2024年2月1日"),
    ("此用户没有填写评价", "a", "x", "2024/1/5"),
    ("快递太慢，电池很差\x1b", "=1+1", "<i>y", "2024-02-09"),
    ("收到了", "a", "x", ""),
]


class ByCharacter:
    """Like an old checkpoint, it knows only Simplified words that have no spaces in them."""

    def __init__(self, classes=("negative", "neutral", "positive")):
        self.classes_ = np.array(classes)

    def predict_proba(self, texts):
        bad = ("太差", "很差", "坏了", "掉了")
        return np.eye(3)[[0 if any(w in t for w in bad) else 2 if "很好" in t else 1 for t in texts]]


def analysed(texts, model=None, **options):
    return analyse_aspects(model or ByCharacter(), Corpus("own", texts, []), **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(ROWS)
    options = {"by": ["brand", "shop"], "date": "date", "every": "month", "language": "zh"}
    analyse_aspects(ByCharacter(), folder / "in.csv", out=folder, **options)
    return folder


def test_the_counts(folder):
    overview = read_summary(folder).overview
    assert (overview.whole.positive, overview.whole.neutral, overview.whole.negative) == (1, 1, 2)
    assert (overview.empty, overview.repeats, overview.coverage) == (2, 1, 0.75)
    assert [(c.subject, c.reviews) for c in overview.complaints] == [
        ("battery", 2),
        ("logistics", 1),
        ("screen", 0),
    ]
    assert [group.name for group in overview.groups] == ["=1+1 / <i>y", "=1+1 / x", "a / x"]
    assert [(p.name, p.reviews, p.negative) for p in overview.trend] == [
        ("2024-01-01", 1, 0),
        ("2024-02-01", 2, 2),
    ]


def test_clauses_carry_their_rows_in_the_file(folder):
    with (folder / "clauses.csv").open(encoding="utf-8-sig") as file:
        assert [int(clause["row"]) for clause in csv.DictReader(file)] == [1, 4, 4, 6, 6]


def test_the_page_and_workbook_are_in_order_and_keep_text_as_text(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    places = [page.index(part) for part in ("25.0%", "<td>电池", "Brand / shop", "2024-02")]
    assert places == sorted(places) and "<i>" not in page
    book = openpyxl.load_workbook(folder / "report.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    assert [cell.value for cell in book.worksheets[1][2]][:3] == ["电池", 2, 0.5]


@pytest.mark.parametrize("ledger", [True, False])
def test_a_rerun_replaces_its_own_files_and_removes_a_stale_trend(folder, tmp_path, ledger):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    if not ledger:
        (tmp_path / ".kerasenti-aspects.json").unlink()
    analysed(["屏幕很好"], out=tmp_path)
    assert read_summary(tmp_path).reviews == 1
    assert not list(tmp_path.glob("trend.*")) and (tmp_path / "in.csv").exists()


@pytest.mark.parametrize("name", ["scores.csv", "report.html", "report.xlsx", "aspects.json", "radar.png"])
def test_a_users_file_is_refused_before_any_work(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(KerasentiError, match="not written by kerasenti aspects"):
        analyse_aspects("no such checkpoint", "no such corpus", out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_released_folder_is_redrawn_and_then_rerun(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    assert "电池太差" in write_report(tmp_path, "zh").read_text(encoding="utf-8")
    assert analysed(["屏幕很好"], out=tmp_path).reviews == read_summary(tmp_path).reviews


@pytest.mark.parametrize(
    "change",
    [
        {"scores": 3},
        {"ranking": []},
        {"telling": []},
        {"reviews": "many"},
        {"overview": {}},
        {"language": "x"},
    ],
)
def test_a_damaged_summary(folder, tmp_path, change):
    stored = json.loads((folder / "aspects.json").read_text(encoding="utf-8"))
    for text in json.dumps(stored | change), json.dumps(stored)[:50], "[]":
        (tmp_path / "aspects.json").write_text(text)
        with pytest.raises(KerasentiError, match="is damaged"):
            write_report(tmp_path)


def test_without_quotes_no_clause_is_stored(tmp_path):
    analysed(["电池太差", "拉链坏了", "拉链掉了"], dimensions="phones").save(tmp_path, quotes=False)
    stored = str(json.loads((tmp_path / "aspects.json").read_text(encoding="utf-8")))
    assert "太差" not in stored and "坏了" not in stored and not (tmp_path / "clauses.csv").exists()


@pytest.mark.parametrize("text", ["電池壞了，客服態度很差", "电池 坏 了 ， 客服 态度 很 差"])
def test_the_same_words_get_the_same_scores(text):
    plain, other = analysed(["电池坏了，客服态度很差"]), analysed([text, "此用户没有填写评价"])
    assert (other.mentions, other.overview.whole) == (plain.mentions, plain.overview.whole)


def test_polarity_comes_from_the_meaning_of_the_classes():
    model = ByCharacter(["丙", "乙", "甲"])
    with pytest.raises(KerasentiError, match="--labels"):
        analysed(["屏幕掉了"], model)
    assert analysed(["屏幕掉了"], model, labels="甲=positive,乙=neutral,丙=negative").scores[0].score == -1
    assert analysed(["屏幕掉了"], ByCharacter(["讨厌", "一般", "喜欢"])).scores[0].score == -1


@pytest.mark.parametrize(
    ("texts", "name", "complaints"),
    [
        (["送餐太慢，菜都凉了", "分量很少"], "restaurants", {"delivery", "freshness", "portion"}),
        (["房间很吵，前台态度差", "早餐不错，房间太小"], "hotels", {"noise", "service", "room"}),
        (["裤子起球，尺码偏小", "快递太慢"], "general", {"quality", "size", "logistics"}),
        (["屏幕很好，电池太差"], "phones", {"battery"}),
        (["油耗太高"], "cars", {"fuel"}),
    ],
)
def test_auto_picks_the_set_and_says_so(texts, name, complaints, capsys):
    assert set(analysed(texts).overview.whole.complaints) == complaints
    assert f"Dimensions: {name}" in capsys.readouterr().err


def test_a_named_set_that_does_not_fit_gets_a_warning(capsys):
    analysed(["送餐太慢，价格贵"], dimensions="phones")
    assert "--dimensions restaurants may fit better" in capsys.readouterr().err


def test_unmatched_complaints_suggest_words():
    texts = ["电池太差", "拉链坏了", "东西的拉链太差", "东西很差", "口袋很好", "口袋真的很好"]
    unmatched = analysed(texts, dimensions="phones").overview.unmatched
    assert [(each.subject, each.reviews, each.quotes[0].row) for each in unmatched] == [("拉链", 2, 2)]


@given(
    st.lists(st.text("红a 1", max_size=60), min_size=1, max_size=8, unique=True),
    st.sampled_from(["", "长" * 40]),
)
def test_labels_stay_distinct_and_short(names, start):
    labels = distinct_labels([start + name for name in names])
    assert len(set(labels)) == len(names) and max(map(len, labels)) <= 50


def test_labels_keep_the_part_that_differs():
    labels = distinct_labels([f"{'新鲜水果礼盒' * 6}{size}斤装" for size in (5, 10)])
    assert labels[0].endswith("5斤装") and labels[1].endswith("10斤装")


def test_a_review_complains_only_if_its_clauses_on_the_dimension_are_negative_in_sum():
    texts = ["味道很好，口感很棒，就是汤有点咸", "味道很差，口感糟糕，不过汤很香", "味道很好，服务很差"]
    overview = analyse_aspects("general", Corpus("food", texts, []), "restaurants").overview
    assert {each.subject: (each.reviews, each.praise) for each in overview.complaints} == {
        "taste": (1, 2),
        "service": (1, 0),
    }
    assert overview.whole.complaints == {"taste": 1, "service": 1}


def test_a_share_is_rounded_as_the_workbook_rounds_it():
    assert as_text([[Share(761 / 2000), Share(1 / 3), Share(0), Share(1)]]) == [
        ["38.1%", "33.3%", "0.0%", "100.0%"]
    ]


def test_short_quotations_come_before_rambling_ones():
    rambling, short = "电池太差因为我每天都要带着它出门上班再下班", "这块电池真的太差"
    quotes = analysed([rambling, short]).overview.complaints[0].quotes
    assert [quote.clause for quote in quotes] == [short, rambling]

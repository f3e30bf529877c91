"""Rating scales, annotation tools and other exports. The reviews are model-written."""

import io
import json
import struct
import tarfile
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kerasenti import KerasentiError
from kerasenti.datasets import load_corpus, open_table

NEG, NEU, POS = "negative", "neutral", "positive"
TEXTS = ["鞋底很软，走一天不累", "果子又大又甜", "风扇响得睡不着", "才洗一次就缩水了"]
LABELS = [POS, POS, NEG, NEG]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return write


def lines(form, labels="1100"):
    rows = enumerate(zip(TEXTS, labels, strict=True), 1)
    return "".join(form.format(n=n, text=text, label=label) + "\n" for n, (text, label) in rows)


def objects(make, labels=LABELS):
    return [make(text, label) for text, label in zip(TEXTS, labels, strict=True)]


def task(text, *values, cancelled=False):
    results = [{"result": [{"value": value}], "was_cancelled": cancelled} for value in values]
    return {"id": 7, "annotations": results, "data": {"text": text}}


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("stars", "50 30 20 10"),
        ("label", "50 35 25 10"),
        ("score", "4.5 3 2.5 0.5"),
        ("评分", "9.6 6 5 1"),
        ("rating", "100 60 40 20"),
        ("x", "allstar50 allstar40 allstar20 allstar10"),
        ("x", "10/10 7/10 3/10 1/10"),
        ("评分", "力荐 还行 较差 很差"),
        ("Tag", "推荐 推荐 不推荐 不推荐"),
        ("Q3", "非常满意 比较满意 不太满意 非常不满意"),
        ("verdict", "Excellent Very_good Poor Terrible"),
    ],
)
def test_rating_scales(write, header, values):
    path = write("a.csv", f"{header},text\n" + lines("{label},{text}", values.split()))
    assert load_corpus(path).labels == LABELS


def test_zero_is_unrated_only_among_stars(write):
    corpus = load_corpus(write("a.csv", "评分,text\n" + lines("{label},{text}", "5031")), stars=3)
    assert (corpus.labels, corpus.rows, corpus.dropped) == ([POS, NEU, NEG], [1, 3, 4], {"unlabelled": 1})
    assert load_corpus(write("a.csv", "label,text\n" + lines("{label},{text}", "5031"))).labels == list(
        "5031"
    )
    with pytest.raises(KerasentiError, match="--labels"):
        load_corpus(write("a.csv", "score,text\n" + lines("{label},{text}", "2210")))


FORMS = {
    "first.txt": lines("__label__{label} {text}"),
    "last.txt": lines("{text}\t__label__{label}", LABELS),
    "no-header.txt": lines("2021-05-01,顾客{n},南城,{label},{text}", "5421"),
    "mean-rating.csv": "Overall Rating,Review,Review Rating\n" + lines("4.4,{text},{label}", "5421"),
    "lists.csv": "text,label\n" + lines("{text},['{label}']", LABELS),
    "doccano.json": objects(lambda text, label: {"text": text, "label": [label], "Comments": []}),
    "studio.json": objects(lambda text, label: task(text, {"choices": [label]})),
    "studio-stars.json": objects(lambda text, stars: task(text, {"rating": stars}), [4, 3, 2, 1]),
    "api.json": {"message": "ok", "data": {"list": objects(lambda t, y: {"content": t, "score": y}, "5421")}},
    "one-key.json": {"data": {"list": objects(lambda t, y: {"text": t, "label": y})}},
    "nested.json": objects(lambda t, y: {"text": t, "reply": {"text": "谢谢光临"}, "meta": {"label": y}}),
    "replies.jsonl": lines('{{"text": "{text}", "label": {label}, "replies": [{{"text": "谢谢"}}]}}'),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_export_reads_as_the_clean_file(write, name):
    corpus = load_corpus(write(name, FORMS[name]))
    assert (corpus.texts, corpus.labels, corpus.dropped) == (TEXTS, LABELS, {})


def test_annotations_that_are_absent_cancelled_or_at_odds(write):
    good, bad = {"choices": ["pos"]}, {"choices": ["neg"]}
    tasks = [
        task(TEXTS[0], good, good),
        task(TEXTS[1]),
        task(TEXTS[2], bad, cancelled=True),
        task(TEXTS[3], good, bad),
    ]
    corpus = load_corpus(write("a.json", tasks))
    assert (corpus.labels, corpus.dropped) == ([POS], {"unlabelled": 2, "conflicting": 1})


@pytest.mark.parametrize("header", ["", "id,label,text\n"])
def test_commas_in_a_last_column_of_texts(write, header):
    texts = ["又快,又好", "很合身,料子也好", "太慢了,还贵,别买", "线头多,做工差", "包装都压扁了"]
    content = "".join(f"90{n},{int(n < 2)},{text}\n" for n, text in enumerate(texts))
    corpus = load_corpus(write("a.txt", header + content))
    assert (corpus.texts, corpus.labels) == (texts, [*LABELS, NEG])


def test_parquet_with_hugging_faces_class_names(tmp_path):
    about = {"info": {"features": {"label": {"names": ["positive", "negative"]}, "text": {}}}}
    table = pa.table({"text": TEXTS, "label": [0, 0, 1, 1]}, metadata={"huggingface": json.dumps(about)})
    pq.write_table(table, tmp_path / "a.parquet")
    assert load_corpus(tmp_path / "a.parquet").labels == LABELS
    (tmp_path / "a.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(KerasentiError, match="not a valid Parquet"):
        load_corpus(tmp_path / "a.parquet")


def test_an_xls_workbook_with_a_hidden_sheet():
    corpus = load_corpus(Path(__file__).with_name("reviews.xls"))
    assert (corpus.texts, corpus.labels, corpus.columns) == (TEXTS, LABELS, {"序号": ["1", "2", "3", "4"]})


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    hidden = book.create_sheet("old")
    hidden.append(["text", "label"])
    hidden.sheet_state = "hidden"
    book.save(path)
    return path


def test_formulas_with_no_stored_value(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", [["text", "label", "n"], ["=。=还行", 1, "=LEN(A2)"], ["太差", 0, 2]]
    )
    assert load_corpus(path).texts == ["=。=还行", "太差"]
    for row in (["很好", "=IF(C2>3,1,0)"], ["=C2&D2", 1]):
        with pytest.raises(KerasentiError, match="no stored value"):
            load_corpus(workbook(path, [["text", "label"], row]))


def test_formulas_with_stored_values(tmp_path):
    source = workbook(tmp_path / "a.xlsx", [["text", "label"], ["太差", 0], ["很好", "=2-1"], ["太慢", 0]])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>1</v>").replace(b"<v></v>", b"<v>1</v>"))
    assert load_corpus(tmp_path / "b.xlsx").labels == [NEG, POS, NEG]


@pytest.mark.parametrize(
    "content",
    [
        "id,maker\n1,甲牌\n2,乙牌\n",
        "订单号,商品名称,收货地址\n1,纯棉短袖男款白色,南城区河东路八号\n",
        "id,comments\n1,20\n2,35\n",
        "id\n1001\n1002\n1003\n",
    ],
)
def test_a_file_with_no_reviews_is_refused(write, content):
    with (
        pytest.raises(KerasentiError, match=r"no text column.*--text-column"),
        open_table(write("a.csv", content)),
    ):
        pass


def test_labels_may_be_optional(write):
    corpus = load_corpus(write("a.csv", "id,review\n" + lines("{n},{text}")), labelled=None)
    assert (corpus.texts, corpus.labels) == (TEXTS, [])
    assert load_corpus(write("a.txt", FORMS["first.txt"]), labelled=None).labels == LABELS


def test_placeholders_and_repeats_leave_the_row_numbers(write):
    content = "text,label\n此用户没有填写评价。,0\n質量很好,1\n质量 很 好！,1\n,0\n太差,0\n"
    corpus = load_corpus(write("a.csv", content))
    assert (corpus.rows, corpus.dropped) == ([2, 5], {"empty": 2, "duplicate": 1})
    assert corpus.subset([1]).rows == [5]


def test_many_columns_of_one_name(write):
    header = "text,label" + ",x" * 16_000
    assert len(load_corpus(write("a.csv", f"{header}\n很好,1{',7' * 16_000}\n")).columns) == 16_000
    with pytest.raises(KerasentiError, match="and 15,988 more"):
        load_corpus(write("a.csv", "text," * 16_000 + "\n" + "质量很好," * 16_000))
    with pytest.raises(KerasentiError, match="16,384 columns"):
        load_corpus(write("a.csv", header + ",x" * 1000))


WIDE = "text,star,taste,price\n" + lines("{text},{label}", ["5,1,-2", "4,1,0", "2,-2,-2", "1,-2,-1"])


def test_a_column_per_aspect(write):
    corpus = load_corpus(write("a.csv", WIDE), by_aspect=True)
    assert list(zip(corpus.rows, corpus.columns["dimension"], corpus.labels, strict=True)) == [
        (1, "taste", POS),
        (2, "taste", POS),
        (2, "price", NEU),
        (4, "price", NEG),
    ]
    assert (corpus.columns["post"], corpus.dropped) == (["1", "2", "2", "4"], {"unlabelled": 1})
    assert load_corpus(write("a.csv", WIDE)).labels == LABELS
    words = "text,口味,价格\n" + lines("{text},{label}", ["正面,", "正面,中性", "未提及,", ",负面"])
    assert load_corpus(write("a.csv", words)).labels == corpus.labels


def test_archives_with_gbk_names_and_backslashes(tmp_path):
    files = {"语料\\好评\\1.txt": TEXTS[0], "语料\\差评\\1.txt": TEXTS[2]}
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz", format=tarfile.GNU_FORMAT, encoding="gbk") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    # As WinRAR writes a zip file: GBK names, and each again as UTF-8 in a Unicode Path field.
    names = {name: str(number) * len(name.encode("gbk")) for number, name in enumerate(files, 1)}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in files.items():
            item, utf8 = zipfile.ZipInfo(names[name]), name.encode()
            item.extra = struct.pack("<HHBL", 0x7075, 5 + len(utf8), 1, zlib.crc32(name.encode("gbk"))) + utf8
            archive.writestr(item, text)
    data = (tmp_path / "a.zip").read_bytes()
    for name, stand_in in names.items():
        data = data.replace(stand_in.encode(), name.encode("gbk"))
    (tmp_path / "a.zip").write_bytes(data)
    for name in ("a.tar.gz", "a.zip"):
        corpus = load_corpus(tmp_path / name)
        assert (corpus.texts, corpus.labels) == ([TEXTS[0], TEXTS[2]], [POS, NEG])


def test_a_video_in_an_archive_is_not_read(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", FORMS["first.txt"])
        archive.writestr("video.mp4", bytes(20_000_000))
    load_corpus(tmp_path / "a.zip")
    tracemalloc.start()
    labels = load_corpus(tmp_path / "a.zip").labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert labels == LABELS
    assert peak < 10_000_000

    monkeypatch.setattr("kerasenti.tables.archives._MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", bytes(1_000_000))
    with pytest.raises(KerasentiError, match="100 times its size"):
        load_corpus(tmp_path / "b.zip")


def test_two_annotators_are_not_two_aspects(write):
    with pytest.raises(KerasentiError, match="could be in any of 'first', 'second'"):
        load_corpus(write("a.csv", "text,first,second\n" + lines("{text},{label},{label}", LABELS)))


def test_a_crawlers_none_is_unrated(write):
    corpus = load_corpus(
        write("a.csv", "评分,text\n" + lines("{label},{text}", ["力荐", "None", "较差", "很差"]))
    )
    assert (corpus.labels, corpus.dropped) == ([POS, NEG, NEG], {"unlabelled": 1})


def test_reviews_of_one_word(write):
    corpus = load_corpus(write("a.csv", "1,很好\n1,不错\n0,很差\n0,失望\n"))
    assert (corpus.texts, corpus.labels) == (["很好", "不错", "很差", "失望"], LABELS)


def test_a_web_page_named_as_a_workbook(write):
    with pytest.raises(KerasentiError, match="web page"):
        load_corpus(write("a.xls", "<table><tr><td>很好</td></tr></table>"))

"""Files in the forms that real exports take. The reviews are model-written."""

import io
import json
import sys
import tracemalloc
from types import SimpleNamespace

import openpyxl
import pytest

from kerasenti import KerasentiError
from kerasenti.datasets import MAX_TEXT_LENGTH, load_corpus, open_table
from kerasenti.support.files import read_text

TEXTS = [
    "面料柔软，洗了不掉色。",
    "耳机音质好，戴着也舒服。",
    "拉链第二天就坏了，很糟心。",
    "汤洒了一半，米饭是凉的。",
]
LABELS = ["positive", "positive", "negative", "negative"]


def lines(form, labels="1100", end="\n"):
    rows = enumerate(zip(TEXTS, labels, strict=True), 1)
    return "".join(form.format(n=n, text=text, label=label) + end for n, (text, label) in rows)


CLEAN = "label,review\n" + lines("{label},{text}")
WORDS = ["Positive", "POS ", "negative.", " Neg"]
FORMS = {
    "clean.csv": CLEAN,
    "upper.CSV": CLEAN,
    "table.txt": CLEAN,
    "mac.csv": CLEAN.replace("\n", "\r"),
    "crawler.csv": CLEAN.replace("\n0", "\nlabel,review\n0", 1).replace("\n", "\r\r\n"),
    "gaps.csv": "\n" + CLEAN.replace("\n0", "\n \n,\n0") + ",\n\n",
    "title.csv": "\ufeff评论;\r\n;\r\n Review ;LABEL\r\n" + lines("{text};{label}", WORDS, "\r\n"),
    "remarks.csv": "# Exported: today\n导出时间,2024\n" + CLEAN,
    "sep.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded.csv": "label, review\n" + lines('{label}, "{text}"'),
    "margins.csv": ",label,review,\n" + lines(",{label},{text},"),
    "pandas.tsv": "\t0\t1\n" + lines("{n}\t{label}\t{text}", WORDS),
    "stars.csv": "用户ID,评论内容,点赞数,得分\n" + lines("90000000000000000{n},{text},1,{label}", "5321"),
    "both.csv": "rating,label,text\n" + lines("5,{label},{text}"),
    "either.csv": "评价,评论\n" + lines("{label},{text}", ["好评", "好评", "差评", "差评"]),
    "either-text.csv": "评价,评分（1-5）\n" + lines("{text},{label}", ["5星", "四星", "★★☆☆☆", "1.0"]),
    "unfamiliar.csv": "url,msg,verdict\n" + lines("https://shop.example/item/0000{n},{text},{label}", WORDS),
    "exponent.csv": "label,review\n" + lines("{label},{text}", ["1E+00", "１", "\u22121", "-1.0"]),
    "no-header.tsv": lines("{label}\t{text}"),
    "no-header.csv": lines("{n},{text},{label}"),
    "objects.jsonl": lines('{{"label": {label}, "text": "{text}"}}', ["true", "true", "false", "false"]),
    "array.json": json.dumps([{"text": t, "label": y} for t, y in zip(TEXTS, LABELS, strict=True)], indent=1),
}


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


def rows_of(source, **options):
    with open_table(source, **options) as table:
        return [table.header, *table.rows]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_as_the_clean_file(write, name, encoding):
    content = FORMS[name].removeprefix("\ufeff") if encoding == "utf-16" else FORMS[name]
    corpus = load_corpus(write(name, content, encoding))
    assert (corpus.texts, corpus.labels, corpus.dropped) == (TEXTS, LABELS, {})


@pytest.mark.parametrize("name", ["clean.csv", "no-header.tsv", "objects.jsonl"])
def test_standard_input(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(FORMS[name].encode("gb18030"))))
    corpus = load_corpus("-")
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)


def test_notes_say_what_was_chosen(write):
    corpus = load_corpus(write("a.csv", FORMS["stars.csv"], "gbk"), stars=3)
    assert corpus.labels == ["positive", "neutral", "negative", "negative"]
    assert corpus.notes == [
        "Encoding: gb18030.",
        "Text column: '评论内容'.",
        "Label column: '得分'.",
        "Stars: 1-2 negative, 3 neutral, 4-5 positive.",
    ]
    assert corpus.subset([3, 0]).columns["用户ID"] == ["900000000000000004", "900000000000000001"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,label\n" + lines("{text},{text},{label}"), "'a', 'b'.*--text-column"),
        ("text,stars,score\n" + lines("{text},{n},{label}"), "'stars', 'score'.*--label-column"),
        ("review,点赞数\n" + lines("{text},{label}"), "no label column.*--label-column"),
        (lines("{n},{text}"), "no label column"),
        ("label\n1\n0\n", "no text column"),
        (lines("{label},{text}", "1111"), "positive or one star"),
        ("review,label\n" + lines("{text},{label}") + "good, really,1\n", "line 6: 3 cells"),
        ("label,review\n" + lines("{label},{text},2024-01-0{n}"), "line 2: 3 cells"),
        (CLEAN + "maybe,还没拆\n", "mix numbers.*maybe"),
        ("score,text\n" + lines("{label},{text}", "7621"), "known scale.*--labels"),
        ("label,review\n", "no usable rows"),
        ("", "is empty"),
        ('{"text": "好"}\n{"text": \n', "line 2: not valid JSON"),
        (b"\xd0\xcf\x11\xe0", "not a valid workbook"),
        (b"PK\x03\x04 cut short", "not a valid workbook"),
        (CLEAN.encode("gb18030") + b"1,\xff\xff\n", "--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_doubt_is_refused_with_its_cause(write, content, message):
    with pytest.raises(KerasentiError, match=message):
        load_corpus(write("a.csv", content))


@pytest.mark.parametrize("cell", ["{}", '"{}"', '"{0}\n{0}"'])
def test_text_length_limit(write, cell):
    assert (
        len(load_corpus(write("a.csv", "label,text\n1," + "好" * MAX_TEXT_LENGTH)).texts[0])
        == MAX_TEXT_LENGTH
    )
    with pytest.raises(KerasentiError, match=r"line 2.*100,000 characters"):
        load_corpus(write("a.csv", "label,text\n1," + cell.format("好" * (MAX_TEXT_LENGTH + 1))))


def test_columns_by_name_or_number(write):
    path = write("a.csv", "First Note,b,flag\n" + lines("{text},别的{text},{label}"))
    for text, label in [("first_note", "FLAG"), ("1", 3)]:
        corpus = load_corpus(path, text_column=text, label_column=label)
        assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)
    with pytest.raises(KerasentiError, match=r"no column 'c'.*'First Note', 'b', 'flag'"):
        load_corpus(path, text_column="c")
    with pytest.raises(KerasentiError, match="both the text and the label"):
        load_corpus(path, text_column="b", label_column="b")


@pytest.mark.parametrize(
    ("header", "value", "label"),
    [
        ("label", "1", "positive"),
        ("stars", "1", "negative"),
        ("label", "0", "negative"),
        ("评分", "3", "positive"),
    ],
)
def test_one_class_keeps_its_polarity(write, header, value, label):
    path = write("a.csv", f"{header},text\n" + lines("{label},{text}", value * 4))
    assert load_corpus(path).labels == [label] * 4


def test_every_dropped_row_is_counted(write):
    path = write("a.csv", CLEAN + f"1, {TEXTS[0]} \n0,\n1,还行\n0,还行\nN/A,没标\n合计,9\n")
    corpus = load_corpus(path)
    assert corpus.texts == TEXTS
    assert corpus.dropped == {"duplicate": 1, "empty": 1, "conflicting": 2, "unlabelled": 1, "total": 1}
    assert load_corpus(path, keep_repeats=True).texts == [*TEXTS, TEXTS[0], "还行", "还行"]


def test_a_first_row_without_its_label_is_not_a_title(write):
    corpus = load_corpus(write("a.tsv", "\t还没拆\n" + FORMS["no-header.tsv"]))
    assert (corpus.texts, corpus.dropped) == (TEXTS, {"unlabelled": 1})


@pytest.mark.parametrize(
    ("separator", "last"), [("\t", "太小"), ("\t", '只有5"'), (",", "太小"), (",", '说"好"呢')]
)
def test_a_stray_quote_swallows_nothing(write, separator, last):
    texts = ['"很好', '"还行"吧', last] if last == "太小" else ['"很好', "还行", last]
    content = f"label{separator}text\n" + "".join(f"1{separator}{text}\n" for text in texts)
    assert load_corpus(write("a.csv", content)).texts == texts


def test_a_quoted_text_that_looks_like_rows_is_pointed_out(write):
    corpus = load_corpus(write("a.csv", 'label,text\n1,"很好\n0,只有5"\n'))
    assert corpus.texts == ["很好\n0,只有5"]
    assert any("Check line 2" in note for note in corpus.notes)


@pytest.mark.parametrize(
    "texts",
    [
        ["好,很好", "", "差,太差", '"还行"', "NA"],
        ["不好,太慢了"],
        ["Loved it", "Plot, score, and cast are good", "Dull, long", "No"],
        ["内容不错", "评价很好", "评论", "包装\r完好"],
    ],
)
def test_one_text_per_line(write, texts):
    path = write("a.txt", "\n".join(texts) + "\n\n")
    assert rows_of(path) == [["text"], *([text] for text in texts)]
    corpus = load_corpus(path, labelled=False)
    assert (corpus.texts, corpus.labels) == (list(filter(None, texts)), [])


def test_cells_stay_as_typed(write):
    rows = [["id", " review"], ["007", " 好 "], ["12345678901234567890", ""], ["NA", "NA"]]
    assert rows_of(write("a.csv", "".join(",".join(row) + "\n" for row in rows))) == rows
    objects = '{"id": 12345678901234567890, "text": "好\\ud83d", "price": 1.50}\n{"tags": ["甲"]}\n'
    assert rows_of(write("a.jsonl", objects)) == [
        ["id", "text", "price", "tags"],
        ["12345678901234567890", "好\ufffd", "1.50", ""],
        ["", "", "", '["甲"]'],
    ]


def test_damage_is_counted_when_the_encoding_is_named(write):
    path = write("a.csv", CLEAN.encode("gb18030") + b"1,ok\xff\n")
    corpus = load_corpus(path, encoding="gb18030")
    assert corpus.texts == [*TEXTS, "ok\ufffd"]
    assert "Damaged characters, read as U+FFFD: 1." in corpus.notes
    for encoding, message in [("utf-8", "is not in utf-8"), ("chinese-ish", "Unknown encoding")]:
        with pytest.raises(KerasentiError, match=message):
            load_corpus(path, encoding=encoding)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("好", "gbk"),
        ("还凑合", "gbk"),
        ("《世", "utf-8-sig"),
        ("“法", "utf-8"),
        ("", "utf-8"),
        ("房間乾淨，服務親切。" * 50, "big5"),
    ],
    ids=range(6),
)
def test_short_and_traditional_files_decode(write, text, encoding):
    assert read_text(write("a.txt", text, encoding)) == text


def test_workbooks(tmp_path):
    table = [["汇总"], [], [None, "序号", "评论内容", "评分"]]
    table += [[None, n, text, stars] for n, text, stars in zip(range(4), TEXTS, [5, 4.0, 2, 1], strict=True)]
    corpus = load_corpus(workbook(tmp_path / "a.xlsx", about=[["导出说明"]], data=table))
    assert (corpus.texts, corpus.labels, corpus.columns) == (TEXTS, LABELS, {"序号": ["0", "1", "2", "3"]})
    with pytest.raises(KerasentiError, match=r"several sheets.*may, june"):
        load_corpus(workbook(tmp_path / "b.xlsx", may=table, june=table))


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le", "utf-16-be"])
def test_a_long_file_streams(write, encoding):
    path = write("a.csv", "\ufeffid,text\n" + f"1,{TEXTS[0] * 20}\n" * 20_000, encoding)
    rows_of(write("warm.csv", CLEAN, encoding.replace("-le", "").replace("-be", "")))
    with open_table(path) as table:
        tracemalloc.start()
        count = sum(row == ["1", TEXTS[0] * 20] for row in table.rows)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert count == 20_000
    assert peak < path.stat().st_size / 10


@pytest.mark.parametrize(
    ("source", "message"), [("hotle", "Did you mean 'hotel'"), ("a/b.csv", "no file"), ("dutir", "word list")]
)
def test_a_wrong_source(source, message):
    with pytest.raises(KerasentiError, match=message):
        load_corpus(source)

"""Any table that `csv` or pandas writes reads back the same."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti.tables.headers import Hints, distinct_names
from kerasenti.tables.table import read_table

HINTS = Hints(is_name="text".__eq__, is_value=str.isdecimal)
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "gbk", "big5"]
SENTENCE = "房間很乾淨，早餐的種類也多"  # A few characters of Big5 could as well be GB18030.
PIECES = [
    "房間乾淨",
    "，服務親切。",
    "ab",
    " ",
    ",",
    ";",
    "|",
    "\t",
    '"',
    "'",
    "\n",
    "\r\n",
    "\\",
    "😊",
    "NA",
]


@st.composite
def tables(draw):
    """A header and rows. Beside the text there may be a column of ids and a column of anything."""
    cell = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
    header = draw(st.permutations(["text", *draw(st.sets(st.sampled_from(["id", "note"])).map(sorted))]))
    rows = [
        {"id": f"00{number}", "text": f"{SENTENCE}{draw(cell)}", "note": draw(cell)}
        for number in range(draw(st.integers(1, 6)))
    ]
    return [header, *([row[name] for name in header] for row in rows)]


def encodable(table, encoding):
    return [[cell.encode(encoding, "ignore").decode(encoding) for cell in row] for row in table]


def read(data, name):
    table = read_table(io.BytesIO(data), name, HINTS, lambda header, rows, headed: header.index("text"))
    return [table.header, *table.rows]


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(
    tables(),
    st.sampled_from(",\t;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\r\n", "\n"]),
)
def test_what_csv_writes(encoding, table, separator, quoting, ending):
    table, file = encodable(table, encoding), io.StringIO(newline="")
    csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(table)
    assert read(file.getvalue().encode(encoding), "a.csv") == table


WRITERS = {
    "a.tsv": lambda frame, file: frame.to_csv(file, sep="\t", index=False, encoding="gb18030"),
    "a.txt": lambda frame, file: frame.to_csv(file, index=False, encoding="utf-16"),
    "a.parquet": lambda frame, file: frame.to_parquet(file),
    "a.jsonl": lambda frame, file: frame.to_json(file, orient="records", lines=True),
    **{
        f"{orient}.json": lambda frame, file, orient=orient: frame.to_json(file, orient=orient, indent=1)
        for orient in ("records", "columns", "index", "split")
    },
}


@pytest.mark.parametrize("name", WRITERS)
@given(tables())
def test_what_pandas_writes(name, table):
    file = io.BytesIO()
    WRITERS[name](pd.DataFrame(table[1:], columns=table[0]), file)
    assert read(file.getvalue(), name) == table


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "gb18030", "utf-8"])
def test_a_file_larger_than_its_head(encoding):
    # In UTF-16, both 😊 and 上 hold the byte of a line feed.
    text = "😊上" * 400
    data = ("\ufeffid,text\n" + f"1,{text}\n" * 2000).encode(encoding)
    assert read(data, "a.csv") == [["id", "text"], *[["1", text]] * 2000]


def test_chinese_that_comes_late_in_the_file():
    data = ("id,text\n" + f"1,{'fine ' * 200}\n" * 1000 + "2,房间很干净\n").encode("gbk")
    assert read(data, "a.csv")[-1] == ["2", "房间很干净"]


@given(st.lists(st.sampled_from(["", "a", "a_2", "a_3", "b", "column1"])))
def test_names_become_distinct_and_the_first_of_each_stays(names):
    result = distinct_names(names)
    assert len(set(result)) == len(names)
    assert all(result[names.index(name)] == name for name in names if name)

import shutil
import zipfile

import pytest

from kerasenti import KerasentiError
from kerasenti.datasets import load_corpus


@pytest.fixture
def folder(tmp_path):
    def make(files, encoding="utf-8"):
        for name, text in files.items():
            path = tmp_path / "语料" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(encoding))
        return tmp_path / "语料"

    return make


def pairs(corpus):
    return dict(zip(corpus.texts, corpus.labels, strict=True))


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_folder_per_class(folder, archive, encoding):
    files = {
        "好评/1.txt": "很好\n真的\n",
        "差评/1.TXT": "太差",
        "差评/2.txt": "",
        "差评/.DS_Store": "x",
        "README.txt": "说明",
    }
    path = folder(files, encoding)
    corpus = load_corpus(shutil.make_archive(str(path), archive, path.parent, path.name) if archive else path)
    assert pairs(corpus) == {"很好\n真的": "positive", "太差": "negative"}
    assert (corpus.name, corpus.dropped, corpus.split) == ("语料", {"empty": 1}, None)
    assert "Files not read: 1, such as README.txt." in corpus.notes


@pytest.mark.parametrize(
    "files",
    [
        {"pos.txt": "很好\n不错\n", "neg.txt": "太差\n"},
        {"1.txt": "很好\n不错\n", "-1.txt": "太差\n", "README.txt": "说明"},
        {"pos/a.csv": "review\n很好\n不错\n", "neg/a.csv": "review\n太差\n"},
        {"may/a.csv": "review,label\n很好,1\n不错,1\n", "june/a.csv": "label,review\n0,太差\n"},
    ],
)
def test_other_layouts(folder, files):
    assert pairs(load_corpus(folder(files))) == {"很好": "positive", "不错": "positive", "太差": "negative"}


def test_one_class_alone(folder):
    assert pairs(load_corpus(folder({"neg/a.txt": "太差\n真的"}))) == {"太差\n真的": "negative"}


def test_the_test_part_stays_as_published(folder):
    table = "label\ttext\n1\t很好\n1\t很好\n1\t还行\n0\t还行\n"
    corpus = load_corpus(folder({"train.tsv": table, "test.tsv": table}))
    assert corpus.texts == ["很好", "很好", "还行", "还行", "很好"]
    assert corpus.split == ["test"] * 4 + ["train"]
    assert corpus.dropped == {"duplicate": 1, "conflicting": 2}


def test_class_folders_inside_a_split(folder):
    corpus = load_corpus(
        folder({"Train/pos/a.txt": "很好", "Train/unsup/a.txt": "不知", "val/neg/a.txt": "太差"})
    )
    assert set(zip(corpus.split, corpus.labels, strict=True)) == {("train", "positive"), ("dev", "negative")}
    assert corpus.dropped == {"unlabelled": 1}


def test_a_zip_with_gbk_names(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("AAAA/1.txt", "很好")
        archive.writestr("BBBB/1.txt", "太差")
    path.write_bytes(
        path.read_bytes().replace(b"AAAA", "正面".encode("gbk")).replace(b"BBBB", "负面".encode("gbk"))
    )
    assert pairs(load_corpus(path)) == {"很好": "positive", "太差": "negative"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"photo.jpg": "x"}, "holds no texts"),
        ({"a.txt": "很好", "b.txt": "太差"}, "no label column"),
        ({"train/pos/a.txt": "很好", "neg/a.txt": "太差"}, "no part of the split"),
    ],
)
def test_refusals(folder, files, message):
    with pytest.raises(KerasentiError, match=message):
        load_corpus(folder(files))


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_a_damaged_archive(folder, name):
    with pytest.raises(KerasentiError, match="damaged"):
        load_corpus(folder({name: "cut short"}) / name)


@pytest.mark.parametrize(
    ("positive", "negative"),
    [("pos_comment.txt", "neg_comment.txt"), ("京东好评.csv", "京东差评.csv"), ("rt.pos", "rt.neg")],
)
def test_a_class_in_a_files_name(folder, positive, negative):
    corpus = load_corpus(folder({positive: "质量很好\n", negative: "做工太差\n"}))
    assert pairs(corpus) == {"质量很好": "positive", "做工太差": "negative"}


def test_a_split_in_the_files_names(folder):
    files = {"shop_train.csv": "label,text\n1,很好\n", "shop_test.csv": "label,text\n0,太差\n"}
    assert load_corpus(folder(files)).training_part().texts == ["很好"]


def test_one_name_makes_no_split(folder):
    files = {"test_drive.csv": "label,text\n1,很好\n", "repairs.csv": "label,text\n0,太差\n"}
    assert load_corpus(folder(files)).split is None

"""Each file, and each of several corpora, has its own label scheme."""

import pytest

from kerasenti import KerasentiError
from kerasenti.datasets import Corpus, load_corpora, load_corpus

NEG, NEU, POS = "negative", "neutral", "positive"


@pytest.fixture
def files(tmp_path):
    """Writes NAME.csv from "HEADER LABEL LABEL ...", with a distinct text for each label."""

    def write(**columns):
        for name, column in columns.items():
            header, *labels = column.split()
            rows = "".join(f"{label},评论{name}第{number}条\n" for number, label in enumerate(labels))
            (tmp_path / f"{name}.csv").write_text(f"{header},text\n{rows}", encoding="utf-8")
        return [tmp_path / f"{name}.csv" for name in columns]

    return write


@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        ({"a": "label 0 1", "b": "label -1 1"}, [NEG, POS, NEG, POS]),
        ({"a": "label 0 1", "b": "label -1 0 1"}, [NEG, POS, NEG, NEU, POS]),
        ({"a": "label 1 1", "b": "stars 1 5"}, [POS, POS, NEG, POS]),
        ({"a": "label 0 1", "b": "label 好评 差评"}, [NEG, POS, POS, NEG]),
        ({"a": "stars 4 5", "b": "stars 4 10"}, [POS, POS, NEG, POS]),
        ({"a": "label 0 1", "b": "label 喜欢 讨厌"}, [NEG, POS, POS, NEG]),
        # These files show only a part of one scheme.
        ({"a": "label -1", "b": "label 0", "c": "label 1"}, [NEG, NEU, POS]),
        ({"a": "label 1 4", "b": "label 1 2 4 5"}, [NEG, POS, NEG, NEG, POS, POS]),
        ({"a": "label 0 1", "b": "label 0 1 2"}, ["0", "1", "0", "1", "2"]),
        ({"test": "label 0 1", "train": "label -1 0 1"}, [NEU, POS, NEG, NEU, POS]),
    ],
)
def test_the_files_of_a_folder(files, columns, labels):
    corpus = load_corpus(files(**columns)[0].parent)
    assert (corpus.labels, corpus.rows) == (labels, list(range(1, len(labels) + 1)))


def test_the_users_meanings(files):
    [path] = files(a="verdict 甲 乙 好评")
    assert load_corpus(path, labels="甲=positive,乙=negative").labels == [POS, NEG, POS]
    [path] = files(a="label 0 1 2")
    assert load_corpus(path, labels={0: POS, 1: NEU, 2: NEG}).labels == [POS, NEU, NEG]
    with pytest.raises(KerasentiError, match="no meaning to 0, 1"):
        load_corpus(path, labels="2=positive")


def test_a_choice_with_no_effect_is_refused(files):
    [path] = files(a="label 0 1")
    with pytest.raises(KerasentiError, match="--stars 3 has no effect"):
        load_corpus(path, stars=3)
    with pytest.raises(KerasentiError, match="--labels names 甲"):
        load_corpus(path, labels="甲=positive")


@pytest.mark.parametrize(
    ("column", "classes"),
    [
        ("label 喜欢 讨厌", ["喜欢", "讨厌"]),
        ("label 推荐 不推荐", ["推荐", "不推荐"]),
        ("评分 力荐 还行 很差", ["力荐", "还行", "很差"]),
        ("label 非常满意 满意 一般", ["非常满意", POS, NEU]),
        ("label 10 30 50", ["10", "30", "50"]),
    ],
)
def test_a_model_keeps_the_classes_that_it_was_trained_with(files, column, classes):
    assert load_corpus(files(a=column)[0], classes=classes).labels == classes


@pytest.mark.parametrize(
    ("split", "training", "test"),
    [(["train", "test"], "甲", "乙"), (["dev", "test"], "甲", "乙"), (["dev", "train"], "乙", "甲")],
)
def test_training_and_test_parts_stay_apart(split, training, test):
    corpus = Corpus("c", ["甲", "乙"], [POS, NEG], split=split)
    assert (corpus.training_part().texts, corpus.test_part().texts) == ([training], [test])


def test_a_test_part_is_never_trained_on():
    with pytest.raises(KerasentiError, match="no train or dev part"):
        Corpus("c", ["甲"], [POS], split=["test"]).training_part()


def test_joined_corpora_keep_their_schemes(files):
    paths = files(a="label 0 1", b="label -1 1", c="label 喜欢 讨厌", d="stars 3 5", e="label 0 1 2")
    corpus = load_corpora(paths, stars=3, labels="0=negative,1=neutral,2=positive")
    assert corpus.labels == [NEG, POS, NEG, POS, POS, NEG, NEU, POS, NEG, NEU, POS]
    assert corpus.columns["corpus"] == list("aabbccddeee")
    with pytest.raises(KerasentiError, match=r"Joining e .*--labels"):
        load_corpora(paths)


def test_joining_drops_repeats_and_tested_texts():
    split = Corpus("split", ["很好", "太差", "还行"], [POS, NEG, POS], split=["train", "test", "dev"])
    other = Corpus("other", ["很好！", "太 差", "太慢"], ["好评", "差评", "差评"])
    corpus = load_corpora([split, other])
    assert (corpus.texts, corpus.labels, corpus.split) == (["很好", "太慢"], [POS, NEG], None)
    assert corpus.dropped == {"tested": 1, "duplicate": 1}

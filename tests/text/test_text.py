import pickle

import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.text import (
    PADDING,
    UNKNOWN,
    Tokenizer,
    Vocabulary,
    clean,
    induce_lexicon,
    read_dutir,
    read_lexicon,
)


def test_defaults_keep_negation_contrast_latin_digits_and_emoji():
    assert Tokenizer()("不喜欢，但是 iPhone 13 👍") == ["不", "喜欢", ",", "但是", "iphone", "13", "👍"]
    assert Tokenizer()("I didn't like it") == ["i", "did", "not", "like", "it"]


def test_the_papers_filters_are_settings():
    text = "的确<br />很好！ok 123 👍"
    assert Tokenizer(chinese_only=True, stopwords=("很",))(text) == ["的确", "好"]
    assert Tokenizer(punctuation=False)(text) == ["的确", "很", "好", "ok", "123", "👍"]
    assert "br" in Tokenizer(strip_html=False)(text)


def test_subwords_spell_out_rare_words_but_not_latin_added_or_stop_words():
    plain = Tokenizer(added_words=("很不高兴",), stopwords=("但是",))
    tokenizer = plain.spelling_rare_words(["房间干净"] * 4 + ["房间房间"])
    expected = ["房间", "干", "净", "wifi", "很不高兴"]
    for copy in (tokenizer, pickle.loads(pickle.dumps(tokenizer))):
        assert copy("房间干净但是wifi很不高兴") == expected


@given(st.lists(st.text("房间干净不 a1,")), st.text("房间干净不 a1,👍"))
def test_subwords_lose_no_character(training, text):
    assert "".join(Tokenizer().spelling_rare_words(training * 3).cut(text)) == clean(text)


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ('<a href="x">好</a>&amp;&hellip;', "好&..."),
        ("ＡＢ１\\n二\u200b\r\n三", "ab1二三"),
        ("价格<a品牌但质量>b", "价格<a品牌但质量>b"),
        ("3<5 且 7>2", "3<5且7>2"),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean(raw) == cleaned


def test_added_words_belong_to_one_tokenizer():
    plain, own = Tokenizer(), Tokenizer(added_words=("很不高兴",), stopwords=("很不高兴",))
    assert own("我很不高兴") == ["我", "很不高兴"]
    assert plain("我很不高兴") == ["我", "很", "不", "高兴"]
    assert pickle.loads(pickle.dumps(own))("我很不高兴") == ["我", "很不高兴"]


@given(st.text(st.characters(), max_size=40))
def test_only_white_space_is_lost(text):
    text = text.replace("'", "").replace("’", "")
    assert "".join(Tokenizer()(text)) == clean(text).replace(" ", "")


def test_vocabulary_ranks_by_frequency():
    vocabulary = Vocabulary.fit([["乙", "甲", "甲"], ["丙", "甲", "丙", "丁", "乙", "丙", "甲"]], size=3)
    assert vocabulary.words == ["甲", "丙", "乙"]
    assert vocabulary.encode(["乙", "丁", "甲"]).tolist() == [4, UNKNOWN, 2]
    assert vocabulary.encode([]).tolist() == [UNKNOWN] != [PADDING]


@given(st.lists(st.lists(st.sampled_from("abcdefg"))), st.integers(1, 9))
def test_ids_are_distinct_and_never_padding(documents, size):
    vocabulary = Vocabulary.fit(documents, size)
    assert len(vocabulary.words) == min(size, len({word for words in documents for word in words}))
    assert [vocabulary.encode([word])[0] for word in vocabulary.words] == list(range(2, len(vocabulary)))


def test_dutir_keeps_polarities_one_and_two(tmp_path):
    path = tmp_path / "dutir.csv"
    lines = ["词语, 词性种类, 词义数, 词义序号, 情感分类, 强度, 极性"]
    lines += [f"{word}, adj, 1.0, 1.0, {rest}, , ," for word, rest in [
        ("甲", "PA, 5.0, 1.0"), ("乙", "NN, 7.0, 2.0"), ("丙", "PA, 3.0, 0.0"),
        ("丁", "PA, 3.0, 3.0"), ("戊,己", "NN, 1.0, 2.0"),
    ]]  # fmt: skip
    path.write_text("\n".join(lines), encoding="utf-8")
    assert read_dutir(path) == {"甲": 5, "乙": -7, "戊,己": -1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("separator", [",", "\t", " ", ";", "，"])
def test_a_users_lexicon_as_it_is_saved(tmp_path, encoding, separator):
    lines = ["我的词典 2024", "词语|权重", "", "满意|5", "失望|-7.5", "NICE|+3"]
    (tmp_path / "own.txt").write_text(
        "\r\n".join(lines).replace("|", separator), encoding=encoding, newline=""
    )
    assert read_lexicon(tmp_path / "own.txt") == {"满意": 5, "失望": -7.5, "nice": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("好,5\n差", "line 2"),
        ("好,5\n差,-50", "-9 to 9"),
        ("好,5\n好,3", "another weight"),
        ("好,5,1", "two columns"),
        ("好\n差", "no entries"),
    ],
)
def test_a_faulty_lexicon_names_the_fault(tmp_path, text, message):
    (tmp_path / "own.txt").write_text(text, encoding="utf-8")
    with pytest.raises(KerasentiError, match=message):
        read_lexicon(tmp_path / "own.txt")


def test_an_induced_lexicon_is_signed_and_leaves_out_neutral_words():
    texts, labels = samples.reviews({"negative": 150, "positive": 150})
    lexicon = induce_lexicon(
        Tokenizer().tokenize(texts), [1 if label == "positive" else -1 for label in labels]
    )
    assert lexicon["不错"] >= 3
    assert lexicon["垃圾"] <= -3
    assert not lexicon.keys() & {"屏幕", "很", ","}


@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from("abc"), max_size=2), st.sampled_from([-1, 0, 1])), max_size=30
    )
)
def test_swapping_the_classes_negates_an_induced_lexicon(rows):
    documents, signs = [words for words, _ in rows] * 9, [sign for _, sign in rows] * 9
    lexicon = induce_lexicon(documents, signs)
    assert all(1 <= abs(weight) <= 9 for weight in lexicon.values())
    assert induce_lexicon(documents, [-sign for sign in signs]) == {word: -w for word, w in lexicon.items()}


def test_a_cut_among_equally_rare_words_does_not_follow_the_order_of_the_rows():
    first, last = ([[f"{side}{number}"] for number in range(200)] for side in "ab")
    kept = Vocabulary.fit(first + last, 200).words
    assert kept == Vocabulary.fit(last + first, 200).words
    assert 70 < sum(word.startswith("b") for word in kept) < 130

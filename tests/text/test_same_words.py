"""The same words get the same tokens, however they were typed or exported."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.text import Tokenizer, clean, is_empty, mark_pauses, read_lexicon
from kerasenti.text.repeats import is_seen, repeat_groups, repeat_hashes, repeat_key
from kerasenti.text.rules import rule_score

WORDS = [
    "质量",
    "質量",
    "很",
    "不",
    "舒服",
    "用",
    "著",
    "显著",
    "壞",
    "了",
    "，",
    "！",
    "👍",
    " ",
    "iPhone ",
    "13 ",
]
reviews = st.lists(st.sampled_from(WORDS), min_size=1).map(lambda words: "买" + "".join(words))


@pytest.mark.parametrize(
    ("traditional", "simplified"),
    [
        ("爛東西，壞得很快", "烂东西,坏得很快"),
        ("用著很不舒服", "用着很不舒服"),
        ("睡不著，很著急", "睡不着,很着急"),
        ("效果顯著，是著名的牌子", "效果显著,是著名的牌子"),
        ("為什麼裡面很乾淨", "为什么里面很干净"),
        ("客服不回覆，找藉口", "客服不回复,找借口"),
        ("沒有想像中好，衞生差，湊合著用", "没有想象中好,卫生差,凑合着用"),
        ("上面寫著：有贈品", "上面写着:有赠品"),
        ("妳有甚麼問題", "你有什么问题"),
    ],
)
def test_traditional_characters_become_simplified(traditional, simplified):
    assert clean(traditional) == clean(simplified) == simplified


@pytest.mark.parametrize(
    "text",
    [
        "效果显著",
        "什么原著",
        "余秋雨著",
        "他著有三本书",
        "乾隆和哪吒",
        "万一坏了",
        "说明覆盖全面",
        "一片狼藉",
        "俱乐部",
    ],
)
def test_simplified_text_is_not_changed(text):
    assert clean(text) == text


@given(reviews)
def test_cutting_a_text_into_words_changes_nothing(text):
    assert clean(" ".join(Tokenizer(normalisation=1).cut(text))) == clean(text)


def test_spaces_between_latin_words_stay():
    assert clean("我 的 iPhone 13 很 好 ， very good !") == "我的iphone 13很好,very good!"
    assert clean("Good, but slow !") == "good, but slow !"


def test_only_spaces_between_phrases_are_pauses():
    assert mark_pauses("屏幕很好 电池不行") == "屏幕很好，电池不行"
    assert mark_pauses("屏幕 很 好 ， 电池 不行") == "屏幕 很 好 ， 电池 不行"


@pytest.mark.parametrize(
    "text",
    [
        " ",
        "<br/>",
        "此用户没有填写评价。",
        "此用戶未填寫評價內容",
        "此 用户 未 及时 填写 评价 内容",
        "评价方未及时做出评价,系统默认好评!",
        "您没有填写内容，默认好评",
        "15天内买家未作出评价",
        "（空）",
        "N/A",
    ],
)
def test_a_placeholder_is_an_empty_text(text):
    assert is_empty(text)
    assert Tokenizer()(text) == []


@pytest.mark.parametrize("text", ["好评", "空", "不评价", "一直默认好评，这次必须差评", "没有内容可言", "👍"])
def test_a_short_review_is_not_a_placeholder(text):
    assert not is_empty(text)


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("太差了", -1),
        ("真烂啊", -1),
        ("太贵了", -1),
        ("不好", -1),
        ("挺好的", 1),
        ("差不多", 0),
        ("出差", 0),
        ("爱好", 0),
    ],
)
def test_a_one_character_lexicon_word_is_found_but_not_inside_a_real_word(segmenter, text, sign):
    lexicon = {"差": -5, "烂": -5, "贵": -3, "好": 5}
    assert np.sign(rule_score(Tokenizer(tuple(lexicon), segmenter=segmenter)(text), lexicon)) == sign


def test_word_lists_are_cleaned_as_texts_are(tmp_path):
    (tmp_path / "own.txt").write_text("爛 -5\n醜 -7\n丑 -3\n默認好評 1", encoding="utf-8")
    assert read_lexicon(tmp_path / "own.txt") == {"烂": -5, "丑": -3, "默认好评": 1}
    assert Tokenizer(added_words=("很不滿意",), stopwords=("這個",))("这个很不满意") == ["很不满意"]


def test_a_tokenizer_from_an_old_checkpoint_behaves_as_it_did():
    old = Tokenizer.from_config({"added_words": ["差"], "stopwords": [], "whole_words": None})
    for copy in (old, pickle.loads(pickle.dumps(old))):
        assert copy("太差了") == ["太差", "了"]
        assert copy.clean("爛 東西") == "爛 東西"
        assert copy.clean("系统默认好评") == "系统默认好评"
    with pytest.raises(KerasentiError, match="Upgrade"):
        Tokenizer.from_config({"normalisation": 99})


def test_the_config_names_the_segmenter():
    tokenizer = Tokenizer(segmenter="jieba")
    assert Tokenizer.from_config(tokenizer.get_config()) == tokenizer != Tokenizer()


@given(st.lists(reviews, max_size=8), reviews)
def test_subwords_can_be_made_from_words_that_were_cut_once(training, text):
    words = Tokenizer(added_words=("坏",), punctuation=False)
    subwords = words.with_common_words(words.segment(words.clean(each)) for each in training * 2)
    assert subwords.tokens(words.segment(words.clean(text))) == subwords(text)
    assert subwords(text) == [piece for piece in subwords.cut(text) if subwords.keeps(piece)]


@given(reviews)
def test_texts_that_a_model_cannot_tell_apart_are_repeats(text):
    assert repeat_key(text) == repeat_key(clean(text)) == repeat_key(f'<p class="a">{text}</p>')


def test_repeats():
    texts = ["烂东西，坏了", "爛 東西 壞 了！", "好东西", "👍", "👎"]
    assert repeat_groups(texts).tolist() == [0, 0, 1, 2, 3]
    assert is_seen(texts, repeat_hashes(texts[:1])).tolist() == [True, True, False, False, False]


def test_the_hashes_in_a_folder_pretrained_by_an_earlier_release_still_match():
    stored = np.array([1185161393312369759], np.uint64)
    assert is_seen(["爛東西，壞得很快", "好东西"], stored).tolist() == [True, False]

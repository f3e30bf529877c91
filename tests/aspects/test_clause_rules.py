import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError
from kerasenti.aspects.clauses import split_clauses
from kerasenti.aspects.dimensions import key_of, load_dimensions
from kerasenti.aspects.growth import grow
from kerasenti.aspects.mentions import split_reviews
from kerasenti.aspects.opinions import opinion
from kerasenti.aspects.seeds import Seeds

PHONES, CARS = Seeds(load_dimensions("phones")), Seeds(load_dimensions("cars"))


def weights(text, seeds=PHONES):
    clauses = split_clauses(text, seeds)
    return {key: opinion(c.words, seeds.lexicons[key], seeds) for c in clauses for key in c.dimensions}


@pytest.mark.parametrize(
    ("text", "seeds", "signs"),
    [
        ("屏幕很好但是电池太差", PHONES, {"screen": 1, "battery": -1}),
        ("屏幕好电池差", PHONES, {"screen": 1, "battery": -1}),
        ("屏幕和电池都很好", PHONES, {"screen": 1, "battery": 1}),
        ("电池嘛，太差了", PHONES, {"battery": -1}),
        ("屏幕很大，但是不清晰", PHONES, {"screen": -1}),
        ("屏幕好得不行", PHONES, {"screen": 1}),
        ("系统不卡很流畅", PHONES, {"system": 1}),
        ("信号没有问题", PHONES, {"signal": 1}),
        ("没有杂音，不发热", PHONES, {"audio": 1, "quality": 1}),
        ("没有出现任何的卡顿", PHONES, {"system": 1}),
        ("屏幕不大", PHONES, {"screen": -1}),
        ("充电快", PHONES, {"battery": 1}),
        ("耗电快", PHONES, {"battery": -1}),
        ("价格太高", PHONES, {"price": -1}),
        ("不贵", PHONES, {"price": 1}),
        ("电池差不多", PHONES, {"battery": 0}),
        ("拍照效果：\n运行速度：很快", PHONES, {"system": 1}),
        ("The battery is not good", PHONES, {"battery": -1}),
        ("昨天买的", PHONES, {}),
        ("高性价比，低油耗", CARS, {"price": 1, "fuel": 1}),
        ("油耗不高", CARS, {"fuel": 1}),
        ("空间大 噪音大", CARS, {"space": 1, "comfort": -1}),
        ("动力不够", CARS, {"power": -1}),
        ("刹车片不错", CARS, {"safety": 1}),
    ],
)
def test_dimension_and_sign(text, seeds, signs):
    assert {key: (w > 0) - (w < 0) for key, w in weights(text, seeds).items()} == signs


def test_degree_words_order_the_weights():
    found = [weights(f"屏幕{degree}差")["screen"] for degree in ("非常", "", "有点")]
    assert found[0] < found[1] < found[2] < 0


def test_a_contrast_about_something_else_is_not_joined():
    assert weights("屏幕很好但是说明书太差")["screen"] > 0


@given(st.text("屏幕电池很好差不但是得和，。：、 a1<", max_size=40) | st.text(max_size=20))
def test_clauses_keep_every_letter_in_order(text):
    def letters(words):
        return [c for word in words for c in word if c.isalnum()]

    clauses = split_clauses(text, PHONES, rules=False)
    assert letters(clause.text for clause in clauses) == letters(PHONES.cut(text))
    assert all(clause.text for clause in split_clauses(text, PHONES))


def test_growth_gives_one_word_a_polarity_for_each_dimension():
    texts = ["座椅很软，非常满意", "内饰很差", "刹车很软，非常失望", "刹车很好"] * 20
    grown = grow(split_reviews(texts, CARS), CARS)
    assert grown["interior"] == {"软": 0.5}
    assert grown["safety"] == {"软": -0.5}


def test_growth_reverses_across_a_contrast_and_builds_on_itself():
    texts = ["很满意，但是刹车很软", "刹车很软，刹车很绵", "刹车很好", "刹车不错"] * 20
    assert grow(split_reviews(texts, CARS), CARS)["safety"] == {"软": -0.5, "绵": -0.5}


def test_published_labels_map_to_keys():
    phones = load_dimensions("phones")
    assert key_of("价格", load_dimensions("cars")) == "price"
    assert [key_of(n, phones) for n in ("DISPLAY#QUALITY", "OS#PRICE", "screen", "X")] == [
        "screen",
        "price",
        "screen",
        None,
    ]


def test_own_file_in_gb18030(tmp_path):
    path = tmp_path / "hotel.toml"
    path.write_text('staff = ["前台"]\n[room]\nwords = ["房间"]\ngood = ["大", "干净"]', encoding="gb18030")
    assert weights("房间大，前台差，雨大", Seeds(load_dimensions(path))) == {"room": 1, "staff": -1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has 0 dimensions"),
        ("[a", "is not valid TOML"),
        ('[a]\nword = ["x"]', "Did you mean 'words'"),
        ('[a]\nwords = "x"', "must be a list"),
        ('[a]\ngood = ["x"]', "no word names"),
        ('a = ["x"]\nb = ["X"]', "names both a and b"),
        ('[a]\nwords = ["x"]\ngood = ["y"]\nbad = ["y"]', "both good and bad"),
    ],
)
def test_faulty_file(tmp_path, content, message):
    (tmp_path / "own.toml").write_text(content)
    with pytest.raises(KerasentiError, match=message):
        load_dimensions(tmp_path / "own.toml")


def test_unknown_set():
    with pytest.raises(KerasentiError, match="Did you mean 'phones'"):
        load_dimensions("phone")

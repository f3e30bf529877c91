import csv

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from kerasenti import KerasentiError, SentimentClassifier, load_corpus
from kerasenti.aspects.command import analyse_aspects
from kerasenti.aspects.mentions import Mention
from kerasenti.aspects.reviews import MAX_GROUPS
from kerasenti.aspects.scores import score_cell
from kerasenti.cli.aspects import aspects
from kerasenti.datasets import Corpus

CLASSES = [
    ["negative", "positive"],
    ["negative", "neutral", "positive"],
    ["negative", "neutral", "positive", "very_negative", "very_positive"],
]


class Stubborn:
    """A polarity model that is sure of one class, whatever the text."""

    def __init__(self, classes=CLASSES[0], favourite=0):
        self.classes_, self.favourite = np.array(classes), favourite % len(classes)

    def predict_proba(self, texts):
        return np.eye(len(self.classes_))[[self.favourite] * len(texts)]


class Aware:
    """A dimension-aware model that likes whatever 看 is said of, and dislikes 响."""

    dimensions_ = ("DISPLAY#QUALITY", "DISPLAY#GENERAL", "舒适性", "smell")

    def predict_proba(self, texts):
        out = np.tile([1.0, 0, 0, 0], (len(texts), 4, 1))
        out[["看" in text for text in texts], :2] = [0.2, 0, 0.2, 0.6], [0.4, 0.6, 0, 0]
        out[["响" in text for text in texts], 2:] = 0, 1, 0, 0
        return out


def corpus(texts, **columns):
    return Corpus("own", texts, [], columns)


def scores(analysis):
    return {cell.dimension: cell.score for cell in analysis.scores}


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@given(st.sampled_from(CLASSES), st.integers(0, 4))
def test_seed_words_outvote_any_checkpoint(classes, favourite):
    model = Stubborn(classes, favourite)
    phone = scores(analyse_aspects(model, corpus(["屏幕很好但是电池太差", "性价比高"])))
    car = scores(analyse_aspects(model, corpus(["性价比高", "油耗高"]), "cars"))
    assert min(phone["screen"], phone["price"], car["price"]) > 0 > max(phone["battery"], car["fuel"])


@pytest.mark.parametrize(("favourite", "score"), list(enumerate([-1, 0, 1, -1, 1])))
def test_the_checkpoint_judges_a_clause_without_opinion_words(favourite, score):
    assert scores(analyse_aspects(Stubborn(CLASSES[2], favourite), corpus(["屏幕绝了"]))) == {"screen": score}


def test_a_dimension_aware_model_gives_dimensions_and_polarity():
    analysis = analyse_aspects(Aware(), corpus(["看着累，老是响。电池很好"]))
    assert scores(analysis) == {"screen": 0.75, "comfort": -1, "smell": -1}


def mentions(pairs):
    return [Mention(review, "screen", "", (1 - score) / 2, 0, (1 + score) / 2) for review, score in pairs]


@given(st.lists(st.tuples(st.integers(0, 20), st.floats(-1, 1)), min_size=1), st.integers(2, 5))
def test_repeating_clauses_within_reviews_does_not_narrow_the_interval(pairs, times):
    once, often = (score_cell("g", "screen", mentions(pairs * n)) for n in (1, times))
    assert -1 <= once.low <= once.score <= once.high <= 1
    assert once.low < once.high
    assert once.score == pytest.approx(np.mean([score for _, score in pairs]), abs=1e-4)
    assert (often.low, often.high, often.few) == pytest.approx((once.low, once.high, once.few), abs=2e-4)


def test_intervals_cover_the_mean_when_a_review_s_clauses_agree():
    rng = np.random.default_rng(0)
    draws = [
        [(n, s) for n, s in enumerate(rng.choice([-1, 1], 40)) for _ in range(rng.integers(1, 6))]
        for _ in range(300)
    ]
    cells = [score_cell("g", "screen", mentions(pairs)) for pairs in draws]
    assert 0.92 <= np.mean([cell.low <= 0 <= cell.high for cell in cells]) <= 0.99


@pytest.mark.parametrize(
    ("model", "rows", "by", "message"),
    [
        (Stubborn(), corpus(["屏幕好"], brand=["a"]), "bran", "Did you mean 'brand'"),
        (Stubborn(), corpus(["屏幕好"]), "brand", "no column besides"),
        (Stubborn(), corpus(["昨天买的"]), None, "mentions a dimension"),
        (Stubborn(["book", "car", "hotel"]), corpus(["屏幕好"]), None, "--labels"),
        (Stubborn(["neutral", "positive"]), corpus(["屏幕好"]), None, "negative from positive"),
        (
            Stubborn(),
            corpus(["好"] * (MAX_GROUPS + 1), id=list(map(str, range(MAX_GROUPS + 1)))),
            "id",
            "limit is 1,000",
        ),
    ],
)
def test_mistakes(model, rows, by, message):
    with pytest.raises(KerasentiError, match=message):
        analyse_aspects(model, rows, by=by)


def test_files_keep_users_text_as_text(tmp_path):
    brands = ["=1+1", "<script>x</script>", r"$\bad$", "_华为", "", *(f"shop {n}" for n in range(20))]
    rows = [("屏幕很好", brand) for brand in [*brands, "=1+1"]] + [
        (f"=电池太差{n}", "_华为") for n in range(12)
    ]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "brand"), *rows])
    analyse_aspects(Stubborn(), tmp_path / "in.csv", by="brand", out=tmp_path)

    cells = {(row["group"], row["dimension"]): row for row in read(tmp_path / "scores.csv")}
    assert list(cells["(blank)", "screen"])[:6] == ["group", "dimension", "score", "mentions", "low", "high"]
    assert len(cells) == len(brands) + 1
    assert [cells["'=1+1", "screen"][name] for name in ("mentions", "few")] == ["1", "True"]
    assert [cells["_华为", "battery"][name] for name in ("mentions", "few")] == ["12", "False"]
    assert read(tmp_path / "clauses.csv")[-1]["clause"] == "'=电池太差11"
    assert read(tmp_path / "ranking.csv")[-1]["group"] == "_华为"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    for text in "&lt;script&gt;", "屏幕很好", "fewer than 10 reviews", "20 most mentioned":
        assert text in page
    assert {path.stem for path in tmp_path.glob("*.png")} == {"ranking", "heatmap", "radar", "complaints"}


def test_the_input_is_not_overwritten(tmp_path):
    (tmp_path / "scores.csv").write_text("text\n屏幕很好\n", encoding="utf-8")
    with pytest.raises(KerasentiError, match="is an input"):
        analyse_aspects(Stubborn(), tmp_path / "scores.csv", out=tmp_path)


def test_the_command(tmp_path):
    model = SentimentClassifier(model="svm").fit(
        [f"{w}{n}" for n in range(10) for w in "好差"], ["positive", "negative"] * 10
    )
    model.save(tmp_path / "model")
    (tmp_path / "in.txt").write_text("性价比高\n油耗高\n", encoding="utf-8")
    app = typer.Typer()
    app.command()(aspects)
    paths = [str(tmp_path / name) for name in ("model", "in.txt", "out")]
    result = CliRunner().invoke(
        app, [*paths[:2], "--dimensions", "cars", "--out", paths[2]], catch_exceptions=False
    )
    header, row = (line.split() for line in result.stdout.split("\n\n")[2].splitlines()[:2])
    assert header[-2:] == ["price", "fuel"]
    assert [(cell[0], cell[-1]) for cell in row[-2:]] == [("+", "*"), ("-", "*")]


@pytest.mark.corpora
def test_phones_by_brand_carries_its_warning(tmp_path):
    phones = load_corpus("phones")
    analysis = analyse_aspects(Stubborn(), phones.subset(range(0, len(phones), 10)), by="brand", out=tmp_path)
    assert (len(analysis.ranking), len(analysis.dimensions)) == (5, 11)
    assert "do not show which brand is better" in (tmp_path / "report.html").read_text(encoding="utf-8")

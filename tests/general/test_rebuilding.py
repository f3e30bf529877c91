import numpy as np
import pytest
import samples

from kerasenti.datasets import Corpus
from kerasenti.general import examples, written
from kerasenti.general.__main__ import main
from kerasenti.runtime.batches import Sequences
from kerasenti.training.loading import load_model


def test_test_rows_and_left_out_corpora_are_kept_out_of_every_source(monkeypatch):
    in_suite = written.behaviour_suite("tuning")[0].text
    texts = ["甲很好", "乙很好！", "丙很好", "丁很好", in_suite, "戊很好", "戊很好。", "丁很好"]
    labels = ["positive"] * 6 + ["negative", "positive"]
    corpora = {
        "kept": Corpus("kept", texts, labels, split=["train"] * 7 + ["test"]),
        "left": Corpus("left", ["乙很好"], ["positive"]),
        "eprstmt": Corpus("eprstmt", ["丙很好"], ["positive"]),
    }
    monkeypatch.setattr(examples, "load_corpus", corpora.__getitem__)
    recipe = examples.read_recipe() | {"reserved": ["eprstmt"]}
    recipe["corpora"] = {"kept": {"draws": 1}, "left": {"draws": 1}}
    found = [each for each in examples.gather(recipe, ["left"]) if each.source != examples.WRITTEN]
    assert [(each.text, each.label) for each in found] == [("甲很好", "positive")]


def own_rows(monkeypatch, texts):
    corpora = {"shop": Corpus("shop", texts, ["positive"] * len(texts))}
    corpora["reserved"] = Corpus("reserved", ["屏幕有点暗"], ["negative"])
    monkeypatch.setattr(examples, "load_corpus", corpora.__getitem__)
    recipe = examples.read_recipe() | {"reserved": ["reserved"], "corpora": {"shop": {"draws": 1}}}
    recipe["complaints"] |= {"corpora": ["shop"]}
    return examples.gather(recipe)


def test_a_mild_complaint_in_a_positive_review_becomes_a_negative_row(monkeypatch):
    texts = [
        "房间很好，就是床偏软。",
        "离车站不太远，有点小惊喜",
        "电池耐用 音量不够大 总体满意",
        "很好，屏幕有点暗",
    ]
    found = [each for each in own_rows(monkeypatch, texts) if each.source == examples.COMPLAINTS]
    assert [(each.text, each.label) for each in found] == [
        ("就是床偏软", "negative"),
        ("音量不够大", "negative"),
    ]


def test_an_answer_that_finds_no_fault_is_not_learned_as_negative(monkeypatch):
    cars = Corpus(
        "cars", ["暂时没发现缺点", "油耗太高", "开了一年没有毛病"], ["negative", "negative", "positive"]
    )
    monkeypatch.setattr(examples, "load_corpus", {"cars": cars}.__getitem__)
    recipe = examples.read_recipe()
    recipe |= {"reserved": [], "corpora": {"cars": recipe["corpora"]["cars"]}}
    drawn = [(each.text, each.draws > 0) for each in examples.gather(recipe) if each.source == "cars"]
    assert drawn == list(zip(cars.texts, [False, True, True], strict=True))


def test_a_near_copy_of_a_sentence_of_the_suite_is_not_learned(monkeypatch):
    near_copy = written.behaviour_suite("tuning")[0].text + "啊"
    sentences = [written.Sentence(text, "positive", "own") for text in (near_copy, "茶汤清亮")]
    monkeypatch.setattr(written, "filled_patterns", lambda seed: sentences)
    monkeypatch.setattr(written, "written_reviews", list)
    assert [each.text for each in own_rows(monkeypatch, ["很好"])] == ["很好", "茶汤清亮"]


def test_every_slot_of_the_patterns_is_filled():
    sentences = written.filled_patterns(0)
    assert {each.label for each in sentences} == set(written.CLASSES)
    assert not [each for each in sentences if "{" in each.text]


def test_leaving_corpora_out_never_replaces_the_shipped_model(capsys):
    with pytest.raises(SystemExit):
        main(["--leave-out", "cars"])
    assert "needs --out" in capsys.readouterr().err


def test_the_exported_network_gives_the_same_probabilities():
    torch = pytest.importorskip("torch")
    from kerasenti.general.graph import exported
    from kerasenti.general.network import Network

    torch.manual_seed(0)
    network = Network(np.random.default_rng(0).normal(size=(20, 6)), 8, 5, 0).eval()
    rows, table = [np.array([4, 7, 19, 3, 1]), np.array([9]), np.array([2, 2, 11])], network.word_table()
    logits = [network(torch.tensor(table[row][None]), torch.ones(1, len(row), dtype=bool)) for row in rows]
    expected = torch.cat(logits).softmax(dim=1).tolist()
    np.testing.assert_allclose(exported(network).probabilities(Sequences.of(rows)), expected, atol=2e-3)


@pytest.mark.parametrize("adversarial", [0, 0.05])
def test_a_small_build_learns(adversarial, monkeypatch, tmp_path):
    pytest.importorskip("torch")
    from kerasenti.general import build

    rng = np.random.default_rng(0)
    monkeypatch.setattr(build, "pretrained_vectors", lambda words, *_: rng.normal(size=(len(words), 8)))
    recipe = examples.read_recipe()
    recipe["network"] |= {
        "embedding_dim": 16,
        "units": 8,
        "epochs": 8,
        "batch_size": 16,
        "learning_rate": 0.03,
        "adversarial": adversarial,
    }
    rows = zip(*samples.reviews(dict.fromkeys(written.CLASSES, 60)), strict=True)
    model = build.build(recipe, [examples.Example(text, label, "own", 1.0) for text, label in rows])
    model.save(tmp_path / "small")
    texts, labels = samples.reviews(dict.fromkeys(written.CLASSES, 20), seed=1)
    found = load_model(tmp_path / "small").ordered_proba(texts).argmax(axis=1)
    assert np.mean(np.array(written.CLASSES)[found] == labels) > 0.9

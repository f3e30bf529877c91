import re

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from kerasenti import KerasentiError, SentimentClassifier
from kerasenti.plotting.heat_map import word_table
from kerasenti.runtime.blend_predictor import blend_logits
from kerasenti.runtime.channels import channel_symbols
from kerasenti.runtime.estimates import softmax
from kerasenti.support import metrics
from kerasenti.text import Tokenizer
from kerasenti.training import forecast as timing
from kerasenti.training import members, stacking, trainer
from kerasenti.training.models import find
from kerasenti.training.sources import parts


@given(st.integers(0, 99), st.sampled_from([0.3, 1, 4]))
def test_stacking_trusts_the_informed_member_and_calibrates_it(seed, scale):
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 2, 4000)
    targets = (rng.random(4000) < expit(logits)).astype(int)
    margins = np.stack([logits * scale, rng.normal(size=4000)], axis=1)[..., None] * [0, 1]
    weights = stacking.fit_weights(margins, targets, np.ones(4000), np.array([0.5, 0.5]))
    assert weights[:2] * [scale, 1] == pytest.approx([1, 0], abs=0.25)
    assert metrics.calibration_error(targets, softmax(blend_logits(margins, weights))) < 0.03


def test_with_no_held_rows_the_starting_weights_stand():
    weights = stacking.fit_weights(np.empty((0, 2, 3)), np.empty(0, int), np.empty(0), np.array([1.0, 2.0]))
    assert weights.tolist() == [1, 2, 0, 0, 0]


def test_fast_with_its_networks_learns_three_classes_and_reloads(tmp_path, monkeypatch):
    for member in find("fast").preset["members"]:
        monkeypatch.setitem(member, "min_rows", 0)
    counts = {"negative": 50, "neutral": 50, "positive": 50}
    model = SentimentClassifier(held_out=0.2).fit(*samples.reviews(counts))
    texts, labels = samples.reviews(counts, seed=1)
    assert model.score(texts, labels) > 0.9
    for _ in range(2):
        model.save(tmp_path / "fast")
    loaded = SentimentClassifier.load(tmp_path / "fast")
    assert len(loaded.trained_.predictor.networks) == len(find("fast").preset["members"])
    np.testing.assert_allclose(
        loaded.predict_proba(samples.AWKWARD), model.predict_proba(samples.AWKWARD), atol=1e-4
    )
    (tmp_path / "fast" / "network-0-0" / "notes.txt").write_text("mine")
    with pytest.raises(KerasentiError, match=r"notes\.txt, which is not part"):
        model.save(tmp_path / "fast")


def job(rows, length, model="fast", **settings):
    texts = [str(row).ljust(length, "好") for row in range(rows)]
    return trainer.make_job(model, settings, (texts, np.arange(rows) % 2))


@pytest.mark.parametrize(
    ("rows", "length", "settings", "copies", "epochs"),
    [
        (999, 2000, {}, 5, []),
        (5000, 40, {}, 5, [5, 5]),
        (6000, 130, {}, 2, [5, 5]),
        (10_000, 40, {}, 1, [5, 5]),
        (60_000, 60, {}, 1, [2]),
        (60_000, 60, {"epochs": 7}, 1, [7]),
    ],
)
def test_more_text_gets_fewer_networks_copies_and_epochs(rows, length, settings, copies, epochs):
    whole = job(rows, length, **settings)
    assert len(members.held_out_splits(whole)) == copies
    assert [members.member_job(whole, each).settings.epochs for each in members.members_for(whole)] == epochs


def test_only_a_blend_chooses_its_epochs():
    with pytest.raises(KerasentiError, match="whole number"):
        find("cnn").resolve({"epochs": "auto"})


def test_a_forecast_counts_every_copy_and_epoch_of_a_blends_networks(monkeypatch):
    monkeypatch.setattr(timing, "_measure", lambda job: timing.Pace(1, 0, 0.001))
    assert timing.Forecast().seconds(job(5000, 40)) == pytest.approx(2 * 5 * (1 + 4000 * 40 * 5 * 0.001))


def test_a_blend_depends_on_every_setting_of_its_members():
    _, (member, settings), *_ = parts(find("fast"), find("fast").resolve({"dropout": 0.2}))
    assert (member.family, settings["dropout"], settings["units"]) == (
        "words",
        0.2,
        member.settings["units"].default,
    )


def test_fast_cuts_each_text_into_words_once(monkeypatch):
    for member in find("fast").preset["members"]:
        monkeypatch.setitem(member, "min_rows", 0)
    cut, segment = [], Tokenizer.segment
    monkeypatch.setattr(Tokenizer, "segment", lambda self, text: cut.append(text) or segment(self, text))
    trainer.run(trainer.make_job("fast", {"held_out": 0.4, "epochs": 1}, samples.reviews()))
    assert len(cut) == 120


def test_fasts_closing_accuracy_is_at_chance_on_twenty_rows_of_noise(capfd):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        texts = ["".join(map(chr, rng.integers(0x4E00, 0x4E40, 12))) for _ in range(20)]
        SentimentClassifier().fit(texts, [0, 1] * 10)
    stated = list(map(float, re.findall(r"held-out rows: ([\d.]+)%", capfd.readouterr().err)))
    assert len(stated) == 30
    assert 42 < np.mean(stated) < 56


def test_fast_is_calibrated_on_new_rows_when_texts_recur_and_classes_are_uneven():
    def rows(seed):
        rng = np.random.default_rng(seed)
        texts = ["".join(map(chr, rng.integers(0x4E00, 0x5200, 12))) for _ in range(450)]
        labels = rng.choice(3, 450, p=[0.15, 0.7, 0.15])
        return texts + [text for text, label in zip(texts, labels, strict=True) if label == 0], [
            *labels,
            *labels[labels == 0],
        ]

    texts, labels = rows(0)
    stated = SentimentClassifier().fit(texts, labels).predict_proba(rows(1)[0]).mean(axis=0)
    assert stated == pytest.approx(np.bincount(labels) / len(labels), abs=0.02)


def test_fast_states_its_held_out_accuracy_and_not_its_training_accuracy(capfd):
    texts, labels = samples.reviews({"negative": 150, "positive": 150})
    SentimentClassifier().fit(texts, np.random.default_rng(0).permutation(labels))
    stated = re.search(r"Accuracy on 300 held-out rows: (\d+)", capfd.readouterr().err)
    assert 40 < int(stated[1]) < 62


def test_a_blends_explanation_has_no_empty_column():
    explanation = SentimentClassifier().fit(*samples.reviews()).explain("房间很干净")
    assert word_table(explanation)[0] == ["Word", "Change in p(positive) without it"]


def test_accurate_states_its_time_before_it_trains(tiny_bert, tmp_path, capfd):
    model = SentimentClassifier("accurate", bert=tiny_bert, epochs=1).fit(*samples.reviews())
    said = capfd.readouterr().err
    assert said.index("Expected time") < said.index("epoch 1")
    model.save(tmp_path / "accurate")
    assert SentimentClassifier.load(tmp_path / "accurate").score(*samples.reviews(seed=1)) > 0.9


@given(st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=8), min_size=1, max_size=5))
def test_each_word_is_paired_with_the_next_four_of_its_own_row(rows):
    _, _, found, _ = channel_symbols([""] * len(rows), [np.array(row, np.int32) for row in rows])
    for row, symbols in zip(rows, found, strict=True):
        pairs = [(word << 32) + later for at, word in enumerate(row) for later in row[at + 1 : at + 5]]
        assert sorted(symbols.tolist()) == sorted(row + pairs)


def test_passages_that_share_a_batch_keep_their_own_effects():
    blend = SentimentClassifier().fit(*samples.reviews())._trained().predictor
    passages = [(["房间", "很", "干净"], [0, 2]), (["服务", "差"], [0, 1])]
    for (pieces, places), found in zip(passages, blend.passage_effects(passages), strict=True):
        without = ["".join(pieces[:place] + pieces[place + 1 :]) for place in places]
        expected = blend.probabilities(["".join(pieces)]) - blend.probabilities(without)
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose(found, expected, atol=1e-6)

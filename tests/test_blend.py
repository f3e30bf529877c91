import re

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from kerasenti import KerasentiError, SentimentClassifier, metrics
from kerasenti.baselines import stacking
from kerasenti.report.explanation import word_table
from kerasenti.settings import preset


@given(st.integers(0, 99), st.sampled_from([0.3, 1, 4]))
def test_stacking_trusts_the_informed_member_and_calibrates_it(seed, scale):
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 2, 4000)
    targets = (rng.random(4000) < expit(logits)).astype(int)
    margins = np.stack([logits * scale, rng.normal(size=4000)], axis=1)[..., None] * [0, 1]
    weights = stacking.fit_weights(margins, targets, np.ones(4000), np.array([0.5, 0.5]))
    assert weights[:2] * [scale, 1] == pytest.approx([1, 0], abs=0.25)
    assert metrics.calibration_error(targets, stacking.blend(margins, weights)) < 0.03


def test_with_no_held_rows_the_starting_weights_stand():
    weights = stacking.fit_weights(np.empty((0, 2, 3)), np.empty(0, int), np.empty(0), np.array([1.0, 2.0]))
    assert weights.tolist() == [1, 2, 0, 0, 0]


def test_fast_with_its_networks_learns_three_classes_and_reloads(tmp_path, monkeypatch):
    for member in preset("fast")["members"]:
        monkeypatch.setitem(member, "min_rows", 0)
    counts = {"negative": 50, "neutral": 50, "positive": 50}
    model = SentimentClassifier(held_out=0.2).fit(*samples.reviews(counts))
    texts, labels = samples.reviews(counts, seed=1)
    assert model.score(texts, labels) > 0.9
    for _ in range(2):
        model.save(tmp_path / "fast")
    loaded = SentimentClassifier.load(tmp_path / "fast")
    assert len(loaded.fitted_.networks) == len(preset("fast")["members"])
    np.testing.assert_array_equal(loaded.predict_proba(samples.AWKWARD), model.predict_proba(samples.AWKWARD))
    (tmp_path / "fast" / "network-0-0" / "notes.txt").write_text("mine")
    with pytest.raises(KerasentiError, match=r"notes\.txt, which is not part"):
        model.save(tmp_path / "fast")


def test_fast_states_its_held_out_accuracy_and_not_its_training_accuracy(capfd):
    texts, labels = samples.reviews({"negative": 150, "positive": 150})
    SentimentClassifier().fit(texts, np.random.default_rng(0).permutation(labels))
    stated = re.search(r"Accuracy is about (\d+)%, on the 300 rows", capfd.readouterr().err)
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

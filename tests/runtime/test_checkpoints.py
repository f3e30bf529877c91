import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import samples

from kerasenti import KerasentiError, SentimentClassifier
from kerasenti.backend import keras
from kerasenti.networks import classify, word_inputs
from kerasenti.runtime.classical_predictor import ClassicalPredictor
from kerasenti.support.digests import digest, file_digest

TEXTS = ["屏幕很失望", "值得推荐的电池", *samples.AWKWARD]


@pytest.fixture
def saved(tmp_path):
    SentimentClassifier("svm").fit(*samples.reviews()).save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("model", ["nb", "svm", "knn", "rf", "lexicon"])
def test_classical_checkpoints_give_identical_scores(model, tmp_path):
    texts, labels = samples.reviews()
    fitted = SentimentClassifier(model).fit(texts, [int(label == "positive") for label in labels])
    fitted.save(tmp_path / "model")
    loaded = SentimentClassifier.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(TEXTS), fitted.predict_proba(TEXTS))
    assert loaded.predict(TEXTS[:2]).tolist() == [0, 1]


def test_a_network_reloads_in_a_new_process_whatever_words_another_model_added(tmp_path):
    """Also with its lexicon gone, its folder moved and named in Chinese, and a locale that is not UTF-8."""
    for name, words in {"own": "很失望,-5", "other": "屏幕很,3\n推荐的电池,4"}.items():
        (tmp_path / "lexicon.txt").write_text(words, encoding="utf-8")
        settings = samples.SMALL | {"model": "slcabg", "epochs": 1} if name == "own" else {"model": "lexicon"}
        SentimentClassifier(lexicon=tmp_path / "lexicon.txt", **settings).fit(*samples.reviews()).save(
            tmp_path / name
        )
    expected = SentimentClassifier.load(tmp_path / "own").predict_proba(TEXTS)
    (tmp_path / "lexicon.txt").unlink()
    shutil.move(tmp_path / "own", tmp_path / "模型")
    code = f"""
import sys, json, kerasenti.layers, keras
from kerasenti import SentimentClassifier
texts = {TEXTS!a}
SentimentClassifier.load(sys.argv[1]).predict(texts)
print(json.dumps(SentimentClassifier.load(sys.argv[2]).predict_proba(texts).tolist()))
print(keras.saving.load_model(sys.argv[2] + "/network.keras").name)
"""
    (tmp_path / "load.py").write_text(code)
    environment = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "HF_HUB_OFFLINE": "1",
    }
    run = subprocess.run(
        [sys.executable, *(tmp_path / name for name in ("load.py", "other", "模型"))],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    scores, name = run.stdout.splitlines()
    assert (json.loads(scores), name) == (expected.tolist(), "slcabg")


def test_saving_replaces_only_a_checkpoint(saved, tmp_path):
    model = SentimentClassifier("nb").fit(*samples.reviews())
    model.save(saved)
    assert SentimentClassifier.load(saved).model == "nb"
    (saved / "notes.txt").write_text("mine")
    for target in (saved, tmp_path, saved / "notes.txt"):
        with pytest.raises(KerasentiError, match="Choose"):
            model.save(target)
    assert (saved / "notes.txt").read_text() == "mine"


def test_a_failed_save_leaves_the_old_checkpoint(saved, monkeypatch):
    def disk_full(self, folder):
        (folder / "words.json").write_text("{")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ClassicalPredictor, "save", disk_full)
    with pytest.raises(KerasentiError, match="No space"):
        SentimentClassifier("nb").fit(*samples.reviews()).save(saved)
    assert SentimentClassifier.load(saved).model == "svm"
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("arrays.npz", lambda data: data[:-9], "arrays.npz is missing or damaged"),
        ("words.json", lambda data: b"", "words.json is missing or damaged"),
        ("checkpoint.json", lambda data: data[:50], "checkpoint.json is damaged"),
        (
            "checkpoint.json",
            lambda data: data.replace(b"negative", b"positive"),
            "checkpoint.json is damaged",
        ),
        ("checkpoint.json", lambda data: data.replace(b'"format": ', b'"format": 99'), "newer kerasenti"),
    ],
)
def test_a_damaged_or_newer_checkpoint_gets_a_clear_error(saved, name, change, message):
    (saved / name).write_bytes(change((saved / name).read_bytes()))
    with pytest.raises(KerasentiError, match=message):
        SentimentClassifier.load(saved)
    if "damaged" in message:  # The message says to train again, so that must work.
        SentimentClassifier("nb").fit(*samples.reviews()).save(saved)
        assert SentimentClassifier.load(saved).model == "nb"


def test_another_programs_checkpoint_json_is_not_replaced(tmp_path):
    (tmp_path / "checkpoint.json").write_text('{"step": 500}')
    with pytest.raises(KerasentiError, match="will not be replaced"):
        SentimentClassifier("nb").fit(*samples.reviews()).save(tmp_path)


def test_a_checkpoint_records_its_versions_and_holds_no_review(saved):
    manifest = json.loads((saved / "checkpoint.json").read_text(encoding="utf-8"))
    assert manifest["versions"]["numpy"] == np.__version__
    assert {"python", "kerasenti", "scikit-learn"} <= manifest["versions"].keys()
    longest = max(samples.reviews()[0], key=len).encode()
    assert not any(longest in file.read_bytes() for file in saved.iterdir())


def averaging(embedding, num_classes, hidden=4, with_lambda=False):
    token_ids, mask = word_inputs()
    x = keras.layers.GlobalAveragePooling1D()(embedding(token_ids), mask=mask)
    x = keras.layers.Lambda(lambda value: value * 2)(x) if with_lambda else x
    return keras.Model([token_ids, mask], classify(keras.layers.Dense(hidden)(x), num_classes, 0.1))


def test_a_users_builder_trains_and_reloads_without_its_code(tmp_path):
    fitted = SentimentClassifier(averaging, hidden=7, **samples.SMALL).fit(*samples.reviews())
    fitted.save(tmp_path / "own")
    loaded = SentimentClassifier.load(tmp_path / "own")
    assert loaded.network_.layers[-3].units == 7
    np.testing.assert_allclose(loaded.predict_proba(TEXTS), fitted.predict_proba(TEXTS), atol=1e-5)


def test_code_in_a_network_is_never_loaded(tmp_path):
    plain = SentimentClassifier(averaging, **samples.SMALL).fit(*samples.reviews())
    with_code = SentimentClassifier(averaging, with_lambda=True, **samples.SMALL).fit(*samples.reviews())
    plain.save(folder := tmp_path / "own")
    with_code.network_.save(folder / "network.keras")
    manifest = json.loads((folder / "checkpoint.json").read_text(encoding="utf-8"))
    del manifest["checksum"]
    manifest["files"]["network.keras"] = file_digest(folder / "network.keras")
    (folder / "checkpoint.json").write_text(json.dumps(manifest | {"checksum": digest(manifest)}))
    with pytest.raises(KerasentiError, match="without running code"):
        _ = SentimentClassifier.load(folder).network_

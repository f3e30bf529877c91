import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from kerasenti import KerasentiError, SentimentClassifier, Study
from kerasenti.aspects.supervised import AspectClassifier
from kerasenti.bert import frozen_states as bert_states
from kerasenti.bert.encoder import load_blocks, load_encoder
from kerasenti.bert.hub import Pretrained
from kerasenti.bert.masked_model import MaskedModel
from kerasenti.bert.masking import NEGATIVE, NEUTRAL, POSITIVE, Masker, mark_words
from kerasenti.datasets import Corpus
from kerasenti.networks.inference import Forward
from kerasenti.runtime.batches import Sequences
from kerasenti.text import Tokenizer
from kerasenti.text.pieces import kept
from kerasenti.training.pretrain import pretrain

CHINESE = "google-bert/bert-base-chinese"
QUICK = {"tuned_layers": 1, "epochs": 12, "learning_rate": 0.02, "units": 8, "attention_units": 8}


def assert_equals_pytorch(name, batch):
    """The encoder's states, and the masked-word head's loss for the token at place 1."""
    torch = pytest.importorskip("torch")
    from transformers import AutoModelForMaskedLM

    ids, mask = batch
    with torch.no_grad():
        theirs = AutoModelForMaskedLM.from_pretrained(name).eval()(
            input_ids=torch.tensor(ids).long(),
            attention_mask=torch.tensor(mask).long(),
            output_hidden_states=True,
        )
    np.testing.assert_allclose(
        Forward(load_encoder(name))(batch)[mask], theirs.hidden_states[-1][mask], atol=1e-4, rtol=0
    )
    answers = np.array([[[1, token, 0]] for token in ids[:, 1]], np.int32)
    losses = Forward(MaskedModel(Pretrained.find(name), range(0)).network)([ids, mask, answers])
    np.testing.assert_allclose(
        losses[:, 0, 0], -theirs.logits[:, 1].log_softmax(-1)[range(len(ids)), ids[:, 1]], atol=1e-3
    )


@pytest.mark.bert
def test_bert_base_chinese_equals_pytorch():
    pretrained, texts = Pretrained.find(CHINESE), ["房间很干净,下次还住。", "差", "屏幕不错 ok 123" * 9]
    rows = pretrained.pieces().encode(texts, 512)
    assert [row.tolist() for row in rows] == pretrained.tokenizer(texts)["input_ids"]
    assert_equals_pytorch(CHINESE, Sequences.of(rows).pad(np.arange(3)))


@pytest.mark.bert
@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_each_family_equals_pytorch(family, tmp_path):
    torch = pytest.importorskip("torch")
    from transformers import AutoConfig, AutoModelForMaskedLM, BertTokenizer

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 24}
    AutoModelForMaskedLM.from_config(
        AutoConfig.for_model(family, vocab_size=30, **sizes, **inner)
    ).save_pretrained(tmp_path)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a"]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(tmp_path)
    assert_equals_pytorch(str(tmp_path), Sequences.of([np.arange(3, 12), np.arange(5, 8)]).pad(np.arange(2)))


def test_pytorchs_own_files_can_be_pretrained_and_read_back(tiny_bert, tmp_path):
    torch = pytest.importorskip("torch")
    from transformers import AutoModelForMaskedLM

    start = shutil.copytree(tiny_bert, tmp_path / "start", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(AutoModelForMaskedLM.from_pretrained(tiny_bert).state_dict(), start / "pytorch_model.bin")
    corpus = Corpus("all", *samples.reviews())
    pretrain(corpus, tmp_path / "out", bert=start, lexicon="none", tuned_layers=1, learning_rate=0.01)
    assert not (tmp_path / "out" / "pytorch_model.bin").exists()
    assert_equals_pytorch(str(tmp_path / "out"), Sequences.of([np.arange(3, 12)]).pad(np.arange(1)))


def test_the_tuned_layers_use_the_configurations_dropout(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    config = json.loads((folder / "config.json").read_text())
    rates = {"hidden_dropout_prob": 0.3, "attention_probs_dropout_prob": 0.2}
    (folder / "config.json").write_text(json.dumps(config | rates))
    [block] = load_blocks(Pretrained.find(folder), range(1))
    assert (block.get_config()["dropout"], block.get_config()["attention_dropout"]) == (0.3, 0.2)


@pytest.mark.bert
def test_once_downloaded_bert_needs_no_network():
    folder = Pretrained.find(CHINESE).folder
    code = f"from kerasenti.bert.hub import *; p = Pretrained.find({CHINESE!r}); p.pieces(); print(p.folder)"
    run = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True
    )
    assert (run.stdout.strip(), run.stderr) == (str(folder), "")


@given(st.integers(2, 60), st.integers(3, 40))
def test_a_long_review_keeps_its_start_and_its_end(length, limit):
    places = kept(length, limit)
    assert len(places) == min(length, limit)
    assert (places[0], places[1], places[-1]) == (0, 1, length - 1)
    assert (np.diff(places) > 0).all()
    assert (np.diff(places) > 1).sum() <= 1


def test_special_tokens_in_a_review_are_only_text(tiny_bert):
    (ids,) = Pretrained.find(tiny_bert).pieces().encode(["好[SEP][MASK]"], 40)
    assert ids.tolist().count(3) == 1
    assert 4 not in ids


@pytest.mark.parametrize(("model", "tuned"), [("bert-bigru", 1), ("bert-bilstm", 0), ("bert-bigru", "all")])
def test_bert_models_learn_and_reload(model, tuned, tiny_bert, tmp_path):
    texts, labels = samples.reviews({"negative": 50, "neutral": 50, "positive": 50})
    fitted = SentimentClassifier(model, bert=tiny_bert, bert_layers=2, **QUICK | {"tuned_layers": tuned})
    fitted.fit(texts[::2], labels[::2], test=(texts[1::2], labels[1::2]))
    assert fitted.score(texts[1::2], labels[1::2]) > 0.8
    np.testing.assert_allclose(fitted.test_probabilities_, fitted.predict_proba(texts[1::2]), atol=5e-3)
    fitted.save(tmp_path / "model")
    loaded = SentimentClassifier.load(tmp_path / "model")
    np.testing.assert_allclose(
        loaded.predict_proba(samples.AWKWARD), fitted.predict_proba(samples.AWKWARD), atol=1e-5
    )
    words = loaded.explain("屏幕很好，电池太差").words
    assert 0.3 < sum(word.attention for word in words) <= 1.001


def test_frozen_layers_run_once_and_a_full_cache_changes_only_the_time(tiny_bert, own_cache, monkeypatch):
    loads, (texts, labels) = [], samples.reviews({"negative": 12, "positive": 12})
    monkeypatch.setattr(
        bert_states, "load_encoder", lambda *arguments: loads.append(1) or load_encoder(*arguments)
    )

    def fit(**changes):
        model = SentimentClassifier("bert-bigru", bert=tiny_bert, **QUICK | {"epochs": 1} | changes)
        return model.fit(texts[::2], labels[::2], test=(texts[1::2], labels[1::2])).test_probabilities_

    first = fit()
    fit(dropout=0.3)
    assert len(loads) == 1
    monkeypatch.setenv("KERASENTI_CACHE", str(own_cache / "other"))
    monkeypatch.setenv("KERASENTI_CACHE_GB", "2e-6")
    np.testing.assert_allclose(fit(), first, atol=1e-3)


def test_masking_hides_lexicon_words_whole(tiny_bert):
    pieces, lexicon = Pretrained.find(tiny_bert).pieces(), {"失望": -5, "漂亮": 5}
    (marked,) = mark_words(["屏幕漂亮，电池很失望", ""], pieces, Tokenizer(), lexicon, 40)
    assert marked[:, 1].tolist() == [NEUTRAL] * 3 + [POSITIVE] * 2 + [NEUTRAL] * 4 + [NEGATIVE] * 2 + [
        NEUTRAL
    ]
    rng, masker = np.random.default_rng(0), Masker(4, 50, rate=0.2, lexicon_rate=0.7)
    ids, hidden = map(np.array, zip(*(masker(marked, rng) for _ in range(2000)), strict=True))
    assert (hidden[:, 3] == hidden[:, 4]).all()
    assert not hidden[:, [0, -1]].any()
    assert (ids == marked[:, 0])[~hidden].all()
    assert [hidden[:, 3].mean(), hidden[:, 1].mean(), (ids[hidden] == 4).mean()] == pytest.approx(
        [0.7, 0.2, 0.8], abs=0.04
    )


def test_pretraining_lowers_the_held_out_loss_and_keeps_test_rows_out(tiny_bert, tmp_path):
    texts, labels = samples.reviews({"negative": 200, "positive": 200})
    everything, tested = Corpus("all", texts, labels), Corpus("tested", texts[::10], labels[::10])
    (tmp_path / "lexicon.txt").write_text("失望,-5\n糟糕,-5\n满意,5\n漂亮,5", encoding="utf-8")
    settings = {
        "bert": tiny_bert,
        "lexicon": tmp_path / "lexicon.txt",
        "tuned_layers": 2,
        "epochs": 5,
        "learning_rate": 0.01,
    }
    history = pretrain([everything], out := tmp_path / "sentiment", exclude=[tested], **settings)
    assert all(history[-1][name] < 0.9 * history[0][name] for name in history[0] if name != "epoch")
    assert json.loads((out / "pretraining.json").read_text(encoding="utf-8"))["texts"] == 360
    before, after = Pretrained(Path(tiny_bert)).tensors(), Pretrained(out).tensors()
    changed = {name for name in before.stored_names if not np.array_equal(before[name], after[name])}
    assert {name.split(".")[2] for name in changed if name.startswith("encoder")} == {"1", "2"}
    assert "cls.predictions.bias" in changed

    use = {"model": "svm", "features": "vectors", "embedding": "bert", "bert": out}
    assert Study(tested, settings=use, protocol="holdout").run(tmp_path / "study").unfinished == 0
    with pytest.raises(KerasentiError, match="trained on 360 of this study's test rows"):
        Study(everything, settings=use).run(tmp_path / "study")
    with pytest.raises(KerasentiError, match="new folder"):
        pretrain([everything], out, **settings)


def test_a_dimension_aware_model_gives_each_dimension_its_own_polarity(tiny_bert, tmp_path, command):
    rows = ["text,dimension,label"]
    for filler in samples.FILLERS:
        for screen, battery in [
            ("很好", "太差"),
            ("太差", "很好"),
            ("很好", ""),
            ("", "太差"),
            ("太差", "太差"),
        ]:
            said = {name: word for name, word in {"屏幕": screen, "电池": battery}.items() if word}
            text = "，".join([filler, *map("".join, said.items())])
            rows += [
                f"{text},{name},{'positive' if word == '很好' else 'negative'}" for name, word in said.items()
            ]
    (tmp_path / "opinions.csv").write_text("\n".join(rows), encoding="utf-8")
    settings = [
        f"--set={key}={value}"
        for key, value in (QUICK | {"bert": tiny_bert, "epochs": 50, "units": 16}).items()
    ]
    arguments = ["--model", "bert-bigru", "--dimension-column", "dimension", "--out", tmp_path / "model"]
    assert command("train", tmp_path / "opinions.csv", *arguments, *settings)[0] == 0
    model = AspectClassifier.load(tmp_path / "model")
    assert model.dimensions_ == ["屏幕", "电池"]
    probabilities = model.predict_proba(["屏幕很好，电池太差", "说实话，屏幕很好"])
    assert probabilities.argmax(-1).tolist() == [[3, 1], [3, 0]]
    np.testing.assert_allclose(probabilities.sum(-1), 1, atol=1e-5)
    assert command("evaluate", tmp_path / "model", tmp_path / "opinions.csv")[0] == 2  # All were trained on.
    new_rows = [rows[0], *(f"很{row}" for row in rows[1:])]
    (tmp_path / "new.csv").write_text("\n".join(new_rows), encoding="utf-8")
    scores = json.loads(command("evaluate", tmp_path / "model", tmp_path / "new.csv", "--json")[1])
    assert scores["rows"] == 64
    assert min(scores["accuracy"], scores["detection_f1"]) > 0.9

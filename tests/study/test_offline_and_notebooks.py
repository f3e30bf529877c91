import hashlib
from pathlib import Path

import matplotlib
import samples

from kerasenti import SentimentClassifier, Study, fetch, load_corpus
from kerasenti.bert.hub import Pretrained
from kerasenti.datasets import Corpus, catalogue
from kerasenti.study.offline import _needs as sources

BERT = "google-bert/bert-base-chinese"


def _needs(name, scale):
    return [source.name for source in sources(name, scale)]


def test_a_paper_needs_its_corpora_word_lists_and_weights():
    assert set(_needs("slcabg", "standard")) == {"online-shopping", "books", "dutir", "stopwords-yang", BERT}
    assert set(_needs("quickstart", "standard")) == {"reviews"}
    assert set(_needs("accurate", "standard")) == {BERT}


def test_a_fetched_folder_serves_another_machine(tiny_bert, tmp_path, monkeypatch):
    first = tmp_path / "first"
    (first / "huggingface" / "org").mkdir(parents=True)
    for file in Path(tiny_bert).iterdir():
        (first / "huggingface" / "org" / "tiny").mkdir(exist_ok=True)
        (first / "huggingface" / "org" / "tiny" / file.name).write_bytes(file.read_bytes())
    checksum = hashlib.sha256(samples.write_csv(first / "r.csv", *samples.reviews()).read_bytes()).hexdigest()
    entry = catalogue.Entry("own", "corpus", "", "", (catalogue.File("r.csv", checksum),), "tables")
    monkeypatch.setattr(catalogue, "entries", lambda: {"own": entry})
    monkeypatch.setenv("KERASENTI_MIRROR", str(first))
    assert fetch(["own", "org/tiny"], tmp_path / "stick") == ["own", "org/tiny"]

    monkeypatch.setenv("KERASENTI_MIRROR", str(tmp_path / "stick"))
    monkeypatch.setenv("KERASENTI_CACHE", str(tmp_path / "empty"))
    assert len(load_corpus("own")) == 120
    assert Pretrained.find("org/tiny").fingerprint == Pretrained.find(tiny_bert).fingerprint


def test_things_show_themselves_with_users_text_escaped(tmp_path):
    matplotlib.use("agg")
    from matplotlib import pyplot

    texts, labels = samples.reviews()
    corpus = Corpus("<i>", [f"<img>{text}" for text in texts], labels)
    results = Study(corpus, settings={"model": "svm"}, sweep={"C": [0.1, 1]}).run(tmp_path)
    explanation = SentimentClassifier("svm", strip_html=False).fit(texts, labels).explain("<i>屏幕很好")
    for thing, shown in ((corpus, texts[0]), (results, "C=0.1"), (explanation, "屏幕")):
        html = thing._repr_html_()
        assert shown in html
        assert "&lt;" in html
        assert "<i" not in html
    _, axes = pyplot.subplots()
    assert results.plot("C", axes) is axes
    assert axes.get_xlabel() == "Penalty C"
    assert "probability" in results.plot("calibration").get_xlabel()
    pyplot.close("all")

import numpy as np
import pytest
import samples

from kerasenti import KerasentiError, SentimentClassifier
from kerasenti.bert.cache import BlobCache
from kerasenti.embeddings import bert_words, load_vectors
from kerasenti.settings.declaring import parse
from kerasenti.settings.preparing import VectorSettings
from kerasenti.text import Tokenizer, Vocabulary
from kerasenti.vectors import vector_files, word2vec
from kerasenti.vectors.word_vectors import WordVectors


def vectors(words, documents=(), **settings):
    return load_vectors(Vocabulary(words), documents, parse(VectorSettings, settings))


@pytest.mark.parametrize("source", ["cbow", "skipgram", "fasttext", "random"])
def test_vectors_are_seeded_and_standardised(source):
    documents = Tokenizer().tokenize(samples.reviews()[0])
    words = Vocabulary.fit(documents).words
    table = vectors(words, documents, embedding=source, embedding_dim=8, embedding_scale=0.3)
    word2vec._trained.clear()
    np.testing.assert_array_equal(
        table, vectors(words, documents, embedding=source, embedding_dim=8, embedding_scale=0.3)
    )
    assert table.shape == (len(words) + 2, 8)
    assert not table[:2].any()
    np.testing.assert_allclose(table[2:].std(axis=0), 0.3, atol=1e-4)


@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.bin.gz", "a.txt.bz2"])
def test_vector_files_in_every_form(tmp_path, name):
    vector_files.write(WordVectors(["好", "iPhone", "差"], [[1, 2], [3, 4], [5, 6]]), tmp_path / name)
    table = vectors(["差", "没见过", "iphone"], embedding=tmp_path / name, embedding_scale=0)
    assert table.tolist() == [[0, 0], [0, 0], [5, 6], [0, 0], [3, 4]]


@pytest.mark.parametrize("form", [{"encoding": "gb18030"}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_text_vector_file_saved_on_windows(tmp_path, form):
    (tmp_path / "a.txt").write_text("2 2\n满意 1 2\n失望 5 6\n", **form)
    assert vectors(["失望"], embedding=tmp_path / "a.txt", embedding_scale=0)[2].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [("3 2\n好 1 2\n", "not a valid word2vec"), ("1 2\ngood 1 2\n", "coverage is too low")],
)
def test_a_useless_vector_file_is_refused(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    with pytest.raises(KerasentiError, match=message):
        vectors(["好"], embedding=tmp_path / "a.txt")


def test_a_files_coverage_is_reported_and_punctuation_does_not_count(tmp_path, capsys):
    documents = [["质量", "很", "好", ",", "13"], ["很", "差", ","]]
    words = Vocabulary.fit(documents).words
    (tmp_path / "a.txt").write_text("2 2\n質量 1 2\n很 3 4\n", encoding="utf-8")
    table = vectors(words, documents, embedding=tmp_path / "a.txt", embedding_scale=0)
    assert table[2 + words.index("质量")].tolist() == [1, 2]
    assert "2 of the training rows' 4 words (50.0%), which make up 60.0%" in capsys.readouterr().err
    (tmp_path / "english.txt").write_text("3 2\n, 1 2\n13 3 4\ngood 5 6\n", encoding="utf-8")
    with pytest.raises(KerasentiError, match="coverage is too low"):
        vectors(words, documents, embedding=tmp_path / "english.txt")


def test_no_word_is_encoded_by_bert_twice(tiny_bert, own_cache, monkeypatch):
    asked, encode = [], bert_words._encode
    monkeypatch.setattr(
        bert_words, "_encode", lambda words, model: asked.append(words) or encode(words, model)
    )
    first = bert_words.word_vectors(["屏幕", "好"], tiny_bert)
    second = bert_words.word_vectors(["很失望", "好", "屏幕"], tiny_bert)
    assert asked == [["屏幕", "好"], ["很失望"]]
    np.testing.assert_array_equal(second[:0:-1], first)


def test_the_cache_keeps_to_its_cap_and_drops_what_was_unused_longest(own_cache, monkeypatch):
    monkeypatch.setenv("KERASENTI_CACHE_GB", "2.5e-7")
    cache = BlobCache("test")
    for keys in ("ab", "bc"):
        assert cache.put((key, bytes(100)) for key, new in zip(keys, cache.missing(keys), strict=True) if new)
    assert cache.missing("abc") == [True, False, False]
    assert not cache.put([("d", bytes(100))])
    cache.close()


def test_unlabelled_text_never_brings_in_test_rows(tmp_path, monkeypatch):
    seen, train = [], word2vec.train
    monkeypatch.setattr(
        word2vec, "train", lambda documents, *rest: seen.extend(documents) or train(documents, *rest)
    )
    (tmp_path / "more.txt").write_text("这个显示器相当清楚\n鼠标坏了，没法用！\n", encoding="utf-8")
    model = SentimentClassifier("svm", features="vectors", embedding_dim=4, unlabelled=tmp_path / "more.txt")
    model.fit(*samples.reviews(), test=(["鼠标坏了 没法用"], ["negative"]))
    words = {word for document in seen for word in document}
    assert "显示器" in words
    assert "鼠标" not in words

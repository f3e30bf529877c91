"""The trainer of word vectors, and their files."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from kerasenti import KerasentiError
from kerasenti.datasets.streaming import stream_texts
from kerasenti.vectors import vector_files, word2vec
from kerasenti.vectors.token_stream import TokenStream
from kerasenti.vectors.word_vectors import WordVectors

WORDS = st.text("好差屏幕ab1,", min_size=1, max_size=3)


def topics():
    """Documents that each draw on one of 20 groups of 10 words. No two words share a character."""
    rng = np.random.default_rng(0)
    groups = np.array([chr(0x4E00 + number) for number in range(200)]).reshape(20, 10)
    return groups, [rng.choice(groups[number % 20], 8).tolist() for number in range(2000)]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("method", ["cbow", "skipgram", "fasttext"])
def test_words_of_one_topic_are_neighbours(method, workers):
    groups, documents = topics()
    known = word2vec.train(iter(documents), method, 16, workers=workers)
    for group in groups:
        assert {word for word, _ in known.most_similar(group[0], topn=5)} <= set(group[1:])


def test_fasttext_puts_a_rare_word_beside_the_words_that_share_its_characters():
    groups, documents = topics()
    rare = groups[3][0] + groups[3][1]
    known = word2vec.train([*documents, [rare]], "fasttext", 16)
    assert known.most_similar(rare, topn=1)[0][0] in groups[3]


def test_words_past_the_ten_thousandth_of_a_text_are_trained():
    document = [f"w{number}" for number in range(12_000)] + ["很", "好"] * 5
    once, more = (word2vec.train([document], "skipgram", 4, epochs=epochs)["好"] for epochs in (1, 3))
    assert not np.array_equal(once, more)


@given(st.lists(st.lists(WORDS, max_size=6), max_size=8), st.integers(1, 3))
def test_a_stream_gives_the_documents_back_without_their_rare_words(documents, min_count):
    every = [word for words in documents for word in words]
    expected = [[word for word in words if every.count(word) >= min_count] for words in documents]
    with tempfile.TemporaryFile() as file:
        stream = TokenStream(documents, min_count, file)
        assert list(stream) == [words for words in expected if words]
    assert stream.counts.tolist() == sorted(map(every.count, stream.words), reverse=True)


@given(
    st.lists(WORDS, min_size=1, unique=True),
    st.integers(1, 4),
    st.sampled_from(["a.txt", "a.bin"]),
    st.data(),
)
def test_a_file_reads_back_exactly(words, width, name, data):
    numbers = data.draw(arrays(np.float32, (len(words), width), elements=st.floats(-9, 9, width=32)))
    with tempfile.TemporaryDirectory() as folder:
        vector_files.write(WordVectors(words, numbers), Path(folder) / name)
        known = vector_files.read(Path(folder) / name)
    assert known.index_to_key == words
    np.testing.assert_array_equal(known.vectors, numbers)


def test_a_text_file_may_lack_its_header(tmp_path):
    (tmp_path / "glove.txt").write_text("好 1 2\n\n差 3 4.5 \n", encoding="utf-8-sig")
    assert vector_files.read(tmp_path / "glove.txt")[["差", "好"]].tolist() == [[3, 4.5], [1, 2]]


@pytest.mark.parametrize("content", [b"", b"2 2\na 1 2\nb 1\n", b"2 2\na \0\0\0", b"1 0\n", b"text,label\n"])
def test_a_damaged_file_is_refused(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(KerasentiError, match="not a valid word2vec file"):
        vector_files.read(tmp_path / "a.txt")


def test_a_wikipedia_dump_without_gensim_gives_the_command_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.corpora.wikicorpus", None)
    (tmp_path / "zhwiki.xml").write_text("<mediawiki/>")
    with pytest.raises(KerasentiError, match="conda install"):
        list(stream_texts(tmp_path / "zhwiki.xml"))

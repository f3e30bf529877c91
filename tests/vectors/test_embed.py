"""What `embed` writes, records and refuses to replace."""

import pytest
import samples

from kerasenti import KerasentiError
from kerasenti.datasets import Corpus
from kerasenti.embeddings import seen_hashes
from kerasenti.text.repeats import is_seen
from kerasenti.training.pretrain import pretrain
from kerasenti.vectors import vector_files, word2vec
from kerasenti.vectors.embed import embed

QUICK = {"dim": 4, "epochs": 1, "workers": 1}


@pytest.fixture
def reviews(tmp_path):
    return samples.write_csv(tmp_path / "reviews.csv", *samples.reviews())


def test_the_texts_are_recorded_even_if_the_file_is_renamed(reviews, tmp_path, own_cache):
    texts, labels = samples.reviews()
    embed(reviews, tmp_path / "a.bin", exclude=Corpus("test", texts[:1], labels[:1]), **QUICK)
    asked = [texts[0], texts[1], " ".join(texts[2]), "没见过的评论"]
    assert is_seen(asked, seen_hashes(tmp_path / "a.bin")).tolist() == [False, True, True, False]
    renamed = (tmp_path / "a.bin").rename(tmp_path / "b.bin")
    assert is_seen(asked, seen_hashes(renamed)).tolist() == [False, True, True, False]


@pytest.mark.parametrize("source", ["cbow", "bert", "someone/model"])
def test_other_embeddings_have_no_record(source):
    assert len(seen_hashes(source)) == 0


def test_only_its_own_file_is_replaced(reviews, tmp_path):
    out = tmp_path / "vectors.txt"
    embed(reviews, out, **QUICK)
    embed(reviews, out, **QUICK | {"dim": 6})
    assert vector_files.read(out).vector_size == 6
    for path in (out, tmp_path / "thesis.txt"):
        path.write_text("my own work")
        with pytest.raises(KerasentiError, match="will not be replaced"):
            embed(reviews, path, **QUICK)
        assert path.read_text() == "my own work"


@pytest.mark.parametrize("train", [embed, pretrain])
def test_out_is_checked_before_any_text_is_read(train, reviews):
    with pytest.raises(KerasentiError, match="Cannot write"):
        train("no-such-corpus", reviews / "out")


def test_trained_vectors_are_kept_when_out_is_taken_meanwhile(reviews, tmp_path, own_cache, monkeypatch):
    out, train = tmp_path / "vectors.txt", word2vec.train
    monkeypatch.setattr(word2vec, "train", lambda *given: out.write_text("mine") and train(*given))
    with pytest.raises(KerasentiError, match=r"saved as .* instead"):
        embed(reviews, out, **QUICK)
    [rescued] = own_cache.glob("rescued/*/vectors.txt")
    assert (out.read_text(), vector_files.read(rescued).vector_size) == ("mine", 4)


def test_an_option_can_also_be_given_by_set(reviews, tmp_path, command):
    arguments = ["embed", reviews, "--out", tmp_path / "a.bin", "--set", "epochs=3"]
    status, printed, _ = command(*arguments, "--set", "dim=5", "--method", "Skip-gram")
    assert (status, "of 5 dimensions" in printed) == (0, True)
    for more, message in [
        (["--epochs", 2], "Keep one"),
        (["--set", "out=b.bin"], "Use --out"),
        (["--set", "dim=wide"], "dim must be"),
        (["--set", "lexicon=induced"], "Unknown lexicon"),
    ]:
        status, _, errors = command(*arguments, *more)
        assert (status, message in errors) == (2, True)

"""What gensim does when it is installed, and that it and kerasenti read each other's files."""

import bz2

import pytest
import samples
from test_word2vec import topics

from kerasenti.vectors import negative_sampling, vector_files, word2vec

pytestmark = pytest.mark.gensim


@pytest.mark.parametrize("method", ["cbow", "skipgram", "fasttext"])
def test_gensim_trains_the_vectors(method, monkeypatch):
    monkeypatch.delattr(negative_sampling, "fit")
    groups, documents = topics()
    known = word2vec.train(documents, method, 16)
    for group in groups:
        assert known.most_similar(group[0], topn=1)[0][0] in group


@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_gensims_files_are_read(tmp_path, options):
    from gensim.models import KeyedVectors

    known = KeyedVectors(2)
    known.add_vectors(["好", "iPhone"], [[1, 2], [3, 4]])
    known.save_word2vec_format(str(tmp_path / "a.vec"), **options)
    assert vector_files.read(tmp_path / "a.vec")[["iPhone", "好"]].tolist() == [[3, 4], [1, 2]]


def test_embed_joins_a_wikipedia_dump_with_other_sources(tmp_path, command):
    from gensim.models import KeyedVectors

    pages = [
        (
            "0",
            "'''汽車'''是一種[[交通工具|車輛]]，裝有-{zh-tw:軟體; zh-cn:软件}-。{{模板|隱藏}}<ref>腳註</ref>",
        ),
        ("0", "#REDIRECT [[轉址]]"),
        ("1", "討論頁面"),
    ]
    body = "".join(
        f"<page><title>{n}</title><ns>{ns}</ns><id>{n}</id><revision>"
        f"<text>{text.replace('<', '&lt;')}</text></revision></page>"
        for n, (ns, text) in enumerate(pages)
    )
    dump = tmp_path / "zhwiki-pages-articles.xml.bz2"
    dump.write_bytes(
        bz2.compress(
            f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{body}</mediawiki>'.encode()
        )
    )
    reviews, out = (
        samples.write_csv(tmp_path / "reviews.csv", *samples.reviews(), "gb18030"),
        tmp_path / "vectors.bin",
    )
    status, printed, _ = command(
        "embed", dump, reviews, "--out", out, "--dim", 8, "--min-count", 1, "--method", "skipgram"
    )
    words = set(KeyedVectors.load_word2vec_format(str(out), binary=True).index_to_key)
    assert (status, printed) == (0, f"Saved {len(words)} vectors of 8 dimensions to {out}\n")
    assert words >= {"汽车", "车辆", "软件", "屏幕"}
    assert not words & {"汽車", "软体", "隐藏", "脚注", "redirect", "讨论"}
    status, printed, _ = command("embed", out, "--neighbours", "屏幕")
    assert status == 0
    assert len({line.split()[0] for line in printed.splitlines()[1:]} & words - {"屏幕"}) == 10
    assert command("embed", reviews, "--out", reviews)[0] == 2
    dump.write_bytes(dump.read_bytes()[:-20])
    assert "not a complete Wikipedia dump" in command("embed", dump, "--out", out)[2]

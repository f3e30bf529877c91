"""Runs the commands and examples of the READMEs and the manual, on small samples and a tiny BERT."""

import bz2
import re
import shlex
import shutil
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
import samples

from kerasenti import SentimentClassifier, Study
from kerasenti.aspects.dimensions import load_dimensions
from kerasenti.datasets import loading, splits
from kerasenti.support import paths

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), ROOT / "labs" / "README.md"])
ROWS = 150


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.fixture
def workplace(tmp_path, monkeypatch, tiny_bert):
    """A folder with the files that the manual supposes, in which every corpus and study is small."""
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    texts, labels = samples.reviews({"negative": 40, "positive": 40})
    frame = pd.DataFrame({"review": texts, "stars": [1 + 4 * (label == "positive") for label in labels]})
    for name in ("my-reviews.xlsx", "reviews.xlsx"):
        frame.assign(brand=["甲", "乙"] * 40).to_excel(name, index=False)
    for name in ("held-out.csv", "new-reviews.csv"):
        frame.to_csv(name, index=False)
    Path("forum.txt").write_text("\n".join(["油耗很低，空间很大"] * 9), encoding="utf-8")
    page = "<page><title>1</title><ns>0</ns><id>1</id><revision><text>汽車</text></revision></page>"
    dump = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{page}</mediawiki>'
    Path("zhwiki-pages-articles.xml.bz2").write_bytes(bz2.compress(dump.encode()))
    SentimentClassifier("cnn", **samples.SMALL).fit(texts, labels).save(paths.CHECKPOINTS / "hotel")
    shutil.copytree(tiny_bert, "google-bert/bert-base-chinese")

    whole, design = loading._read_published, Study.design

    def sampled(entry, reader):
        corpus = whole(entry, reader)
        return corpus.subset(splits.sample(corpus.labels, ROWS, 0).tolist())

    def shortened(study):
        study.folds, study.claims = 2, [claim for claim in study.claims if "factor" not in claim]
        for table in ("sweep", "grid"):
            setattr(
                study,
                table,
                {k: v if k in ("model", "C") else v[:1] for k, v in getattr(study, table).items()},
            )
        study.settings = {k: {"epochs": 1, "bert_layers": 2}.get(k, v) for k, v in study.settings.items()}
        return design(study)

    monkeypatch.setattr(loading, "_read_published", sampled)
    monkeypatch.setattr(Study, "design", shortened)


@pytest.mark.corpora
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_commands_and_examples_run(page, workplace, command):
    for language, text in sorted(blocks(page), key=lambda block: block[0] != "toml"):
        if language == "toml":
            file = Path("another.toml" if Path("my-study.toml").exists() else "my-study.toml")
            file.write_text(text, encoding="utf-8")
            assert Study.load(file).runs() if "corpus =" in text else load_dimensions(file)
        elif language == "python" and "SLURM" not in text:
            exec(text, {"__name__": "example"})
        elif not language:
            for line in re.findall(r"\bkerasenti [^\n&]+", text):
                status, _, errors = command(*shlex.split(line, comments=True)[1:])
                assert status == 0, f"{line}\n{errors}"

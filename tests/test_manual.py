"""Checks the links of the READMEs and the manual, and runs their examples on small samples and a tiny BERT.

The `kerasenti` lines of a block with no language are run, and so is a `python` block. A block that starts
with a file's name in a comment is saved as that file. An `sh` block is not run.
"""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
import samples
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

import kerasenti
from kerasenti import SentimentClassifier, Study
from kerasenti.aspects.dimensions import load_dimensions
from kerasenti.datasets import loading, splits
from kerasenti.training import small_corpus

ROOT = Path(__file__).parents[1]
TUTORIALS = ROOT / "docs" / "tutorials"
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("labs/**/*.md")])
CHINESE = {ROOT / "README.md": ROOT / "README.zh.md"} | {
    page: TUTORIALS / "zh" / page.name for page in sorted(TUTORIALS.glob("*.md"))
}
ROWS = 150
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
# An English page that has a translation is not run, since the translation has the same commands.
# test_labs.py runs the labs.
RUN = [
    page
    for page in PAGES
    if page not in CHINESE and ROOT / "labs" not in page.parents and BLOCK.search(page.read_text("utf-8"))
]


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links(ROOT / "README.md")}
    assert {*ROOT.glob("docs/*.md"), *TUTORIALS.glob("*.md")} - linked == set()


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [each for each in kerasenti.__all__ if not re.search(rf"`{each}\b", page)] == []


def in_any_language(code):
    """Without its comments, and without the choice of Chinese output."""
    code = re.sub(r' --language zh|, language="zh"|^language = "zh"\n', "", code, flags=re.M)
    return re.sub(r" +# .*", "", code)


@pytest.mark.parametrize("english", CHINESE, ids=name)
def test_both_languages_have_the_same_commands_sections_and_numbers(english):
    def outline(page):
        code = [(language, in_any_language(text)) for language, text in blocks(page)]
        return code, re.findall(r"^#+", prose(page), re.M), sorted(re.findall(r"\d+\.\d+", prose(page)))

    assert outline(CHINESE[english]) == outline(english)


@pytest.fixture(scope="module")
def supposed_files(tmp_path_factory, tiny_bert):
    """The files that the manual supposes the reader to have."""
    folder = tmp_path_factory.mktemp("manual")
    texts, labels = samples.reviews({"negative": 60, "positive": 60})
    frame = pd.DataFrame({"review": texts, "stars": [1 + 4 * (label == "positive") for label in labels]})
    frame = frame.assign(brand=["甲", "乙", "丙", "丁"] * 30, date=pd.date_range("2024-01-01", periods=120))
    for file in ("my-reviews.xlsx", "reviews.xlsx"):
        frame[::2].to_excel(folder / file, index=False)
    for file in ("held-out.csv", "new-reviews.csv"):
        frame[1::2].to_csv(folder / file, index=False)
    (folder / "forum.txt").write_text("\n".join(["油耗很低，空间很大"] * 9), encoding="utf-8")
    SentimentClassifier("cnn", **samples.SMALL).fit(texts, labels).save(folder / "checkpoints" / "hotel")
    shutil.copytree(tiny_bert, folder / "google-bert" / "bert-base-chinese")
    shutil.copytree(ROOT / "tests" / "stored" / "format-1" / "study", folder / "figures" / "my-thesis")
    shutil.copytree(ROOT / "figures" / "bilstm-cnn", folder / "figures" / "bilstm-cnn")
    return folder


@pytest.fixture
def workplace(tmp_path, monkeypatch, supposed_files):
    """A folder with those files, in which every corpus and study is small."""
    shutil.copytree(supposed_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    whole, design = loading._read_published, Study.design

    def sampled(entry, reader):
        corpus = whole(entry, reader)
        return corpus.subset(splits.sample(corpus.labels, ROWS, 0).tolist())

    def fewer(key, values):
        if key not in ("model", "C", "features"):  # The pages name the values of these three.
            return values[:1]
        return values if len(values) <= 4 else [values[0], values[-1]]

    def shortened(study):
        sweep, grid = ({k: fewer(k, v) for k, v in table.items()} for table in (study.sweep, study.grid))
        if (sweep, grid) != (study.sweep, study.grid):
            study.sweep, study.grid, study.claims = sweep, grid, []
        study.folds, study.seeds = 2, 1
        study.settings = {k: {"epochs": 1, "bert_layers": 2}.get(k, v) for k, v in study.settings.items()}
        return design(study)

    monkeypatch.setattr(loading, "_read_published", sampled)
    monkeypatch.setattr(Study, "design", shortened)


@pytest.fixture
def shortcuts(monkeypatch, in_process):
    """Skips what other tests cover, and what takes most of the time: workers, pixels and fastText."""
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda engine, figure: None)
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **options: Path(file).touch())
    monkeypatch.setattr(small_corpus, "SMALL_CORPUS_ROWS", 0)


def fill_in_labels(file):
    """What the reader is asked to do with the sheet of `--to-label`."""
    sheet = pd.read_excel(file, engine="calamine")
    sheet["label"] = [("negative", "positive")[row % 2] for row in range(len(sheet))]
    sheet.to_excel(file, index=False)


@pytest.mark.corpora
@pytest.mark.parametrize("page", RUN, ids=name)
def test_a_pages_commands_and_examples_run(page, workplace, shortcuts, command):
    session = {"__name__": "example"}
    for language, text in blocks(page):
        named = re.match(r"# (\S+\.(?:py|toml))\n", text)
        file = Path(named[1] if named else "example.toml")
        if named or language == "toml":
            file.write_text(text, encoding="utf-8")
        if language == "toml":
            is_study = re.search(r"^(corpus|extends) =", text, re.M)
            assert Study.load(file).runs() if is_study else load_dimensions(file)
        elif language == "python" and "SLURM" not in text:
            exec(text, session)
        elif not language:
            for line in re.findall(r"\bkerasenti [^\n&]+", text):
                arguments = shlex.split(line, comments=True)[1:]
                status, _, errors = command(*arguments)
                assert status == 0, f"{line}\n{errors}"
                if "--to-label" in arguments:
                    fill_in_labels(arguments[arguments.index("--to-label") + 1])

"""A paper's recipe: a folder of ordinary studies, and a `paper.toml` that lists them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from kerasenti import recipes
from kerasenti.study.spec.claims import from_table
from kerasenti.study.spec.toml_file import SCALES
from kerasenti.support.errors import KerasentiError, unknown
from kerasenti.support.files import read_toml

PAPERS = ("slcabg", "bert-bigru", "bilstm-cnn")
DESCRIPTION = "paper.json"
BRANDS = "brands"

_BRAND_KEYS = ("corpus", "by", "dimensions", "model", "trained_on")


@dataclass(frozen=True)
class Pretraining:
    """A sentiment BERT for one `study`, trained on `corpora` with the `settings` of `kerasenti pretrain`."""

    study: str
    corpora: list[str]
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Paper:
    """The keys of `paper.toml`.

    Attributes:
        studies: The names of the folder's study files, without `.toml`.
        takes_corpus: Those of them whose corpus the user may replace.
        together: For each title, studies whose scores are set side by side.
        brands: The `corpus`, `by` and `dimensions` of a brand table, and its `model` and `trained_on`.
        pretraining: For each scale that has one, the sentiment BERT that is trained first.
    """

    title: str = ""
    citation: str = ""
    about: str = ""
    studies: list[str] = field(default_factory=list)
    takes_corpus: list[str] = field(default_factory=list)
    together: dict[str, list[str]] = field(default_factory=dict)
    brands: dict[str, str] = field(default_factory=dict)
    pretraining: dict[str, Pretraining] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.studies or any(Path(name).name != name or name[:1] in ("", ".") for name in self.studies):
            raise KerasentiError('A paper needs studies = ["name", ...], each a file beside paper.toml.')
        pretrained = [each.study for each in self.pretraining.values()]
        for name in set(self.takes_corpus).union(pretrained, *self.together.values()) - set(self.studies):
            raise unknown("study", name, self.studies)
        for scale in self.pretraining.keys() - set(SCALES):
            raise unknown("scale", scale, SCALES)
        if self.brands and self.brands.keys() != set(_BRAND_KEYS):
            raise KerasentiError(f"A paper's [brands] needs just these keys: {', '.join(_BRAND_KEYS)}.")

    @classmethod
    def read(cls, folder: Path) -> Self:
        return from_table(cls, read_toml(folder / "paper.toml"))


def recipe_folder(paper: str | Path) -> Path:
    """A built-in paper's folder, or the user's own copy of one."""
    folder = recipes.FOLDER / "papers" / paper if paper in PAPERS else Path(paper).expanduser()
    if not (folder / "paper.toml").is_file():
        raise KerasentiError(f"{unknown('paper', str(paper), PAPERS)} Or give a folder with a paper.toml.")
    return folder

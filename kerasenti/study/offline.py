"""Gather what a machine with no internet will need into one folder."""

import filecmp
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from kerasenti.bert.hub import MIRRORED
from kerasenti.datasets import catalogue
from kerasenti.study.replication import Replication
from kerasenti.study.spec.configuration import Configuration
from kerasenti.study.spec.paper import PAPERS
from kerasenti.study.spec.plan import built_in_studies
from kerasenti.study.study import Study
from kerasenti.support import progress
from kerasenti.support.errors import unknown
from kerasenti.support.files import explaining, replacing
from kerasenti.support.outputs import Outputs, check_writable
from kerasenti.training.models import model_names
from kerasenti.training.sources import Source

# The labs use these.
_LABS = ("hotel", "cars", "phones", "bert-bigru")


def fetch(names: Sequence[str] | str, out: str | Path, scale: str = "standard") -> list[str]:
    """Fill `out`, which then serves as `KERASENTI_MIRROR`. Returns the corpora and models in it.

    Args:
        names: Each is a paper, `all` three, `labs`, a study or its file, a catalogue entry, a model such as
            `accurate`, or a Hugging Face model.
        out: A folder. Files of your own in it are left alone.
        scale: A paper's needs are those of this scale and of `quick`.

    Example:
        fetch(["slcabg", "hotel"], "/media/stick/mirror")
    """
    folder = Path(out).expanduser()
    found = (need for name in ([names] if isinstance(names, str) else names) for need in _needs(name, scale))
    needed = {source.name: source for source in found if _is_downloaded(source)}
    check_writable(folder, folder=True)
    for name, source in needed.items():
        progress.say(f"Gathering {name}.")
        _copy(source, folder)
    return list(needed)


def _is_downloaded(source: Source) -> bool:
    """The user's own files are not, and nor is a corpus that pip installs."""
    if source.in_catalogue:
        return not catalogue.entries()[source.name].package
    return source.setting == "bert" and not Path(source.name).exists()


def _copy(source: Source, folder: Path) -> None:
    files = source.files()
    if source.in_catalogue:
        places = [file.path for file in catalogue.entries()[source.name].files]
    else:
        places = [f"{MIRRORED}/{source.name}/{file.name}" for file in files]
    # A file that is already right is left as it is, whoever put it there.
    missing = {
        place: file
        for place, file in zip(places, files, strict=True)
        if not ((folder / place).is_file() and filecmp.cmp(file, folder / place, shallow=False))
    }
    with Outputs("fetch", folder, missing, inputs=files).writing():
        for place, file in missing.items():
            with explaining("write", folder / place), replacing(folder / place) as scratch:
                shutil.copyfile(file, scratch)


def _needs(name: str, scale: str) -> Iterator[Source]:
    if name in ("all", "labs"):
        yield from (need for each in (PAPERS if name == "all" else _LABS) for need in _needs(each, scale))
    elif name in catalogue.entries():
        yield Source("corpus", name)
    elif name in PAPERS or (Path(name) / "paper.toml").is_file():
        for replication in (Replication(name, scale), Replication(name, "quick")):
            if brands := replication.paper.brands:
                yield from (Source("corpus", brands[key]) for key in ("corpus", "trained_on"))
                yield from Configuration.of({"model": brands["model"]}).sources
            yield from (need for study in replication.studies.values() for need in _study_needs(study))
    elif name in built_in_studies() or name.endswith(".toml"):
        yield from _study_needs(Study.load(name, scale))
    elif name in model_names():
        yield from Configuration.of({"model": name}).sources
    elif "/" in name and not Path(name).exists():
        yield Source("bert", name)
    else:
        known = ["all", "labs", *PAPERS, *built_in_studies(), *catalogue.entries(), *model_names()]
        raise unknown("name", name, dict.fromkeys(known))


def _study_needs(study: Study) -> Iterator[Source]:
    yield Source("corpus", str(study.corpus))
    for configuration in study.space().corners if study.search else study.design().configurations:
        yield from configuration.sources

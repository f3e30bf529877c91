"""Gather what a machine with no internet will need into one folder."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from kerasenti.bert.hub import MIRRORED, Pretrained
from kerasenti.datasets import catalogue
from kerasenti.settings import defaults, model_names
from kerasenti.study.replication import Replication
from kerasenti.study.run.keys import sources
from kerasenti.study.spec.paper import PAPERS
from kerasenti.study.spec.plan import built_in_studies
from kerasenti.study.study import Study
from kerasenti.support import progress
from kerasenti.support.errors import unknown
from kerasenti.support.files import explaining, replacing

# The labs use these, and BERT.
_LABS = ("hotel", "cars", "phones", "bert-bigru")


def fetch(names: Sequence[str] | str, out: str | Path, scale: str = "standard") -> list[str]:
    """Fill `out`, which then serves as `KERASENTI_MIRROR`. Returns the corpora and models in it.

    A name is a paper, `all` three, `labs`, a study or its file, a catalogue entry, a model such as
    `accurate`, or a Hugging Face model. A paper's needs are those of `scale` and of `quick`.
    """
    folder, entries = Path(out).expanduser(), catalogue.entries()
    needed = [need for name in ([names] if isinstance(names, str) else names) for need in _needs(name, scale)]
    needed = [name for name in dict.fromkeys(needed) if not (name in entries and entries[name].package)]
    for name in needed:
        progress.say(f"Gathering {name}.")
        if name in entries:
            copies = zip(catalogue.fetch(name), (file.path for file in entries[name].files), strict=True)
        else:
            files = Pretrained.find(name).files
            copies = zip(files, (f"{MIRRORED}/{name}/{file.name}" for file in files), strict=True)
        for source, place in copies:
            with explaining("write", folder / place), replacing(folder / place) as scratch:
                shutil.copyfile(source, scratch)
    return needed


def _needs(name: str, scale: str) -> Iterator[str]:
    """Catalogue entries and Hugging Face models. The user's own files are not gathered."""
    if name in ("all", "labs"):
        yield from (need for each in (PAPERS if name == "all" else _LABS) for need in _needs(each, scale))
    elif name in catalogue.entries():
        yield name
    elif name in PAPERS or (Path(name) / "paper.toml").is_file():
        for replication in (Replication(name, scale), Replication(name, "quick")):
            yield from filter(None, map(replication.paper.brands.get, ("corpus", "trained_on")))
            yield from (need for study in replication.studies.values() for need in _study_needs(study))
    elif name in built_in_studies() or name.endswith(".toml"):
        yield from _study_needs(Study.load(name, scale))
    elif name in model_names():
        yield from [defaults(name)["bert"]] if "tuned_layers" in defaults(name) else []
    elif "/" in name and not Path(name).exists():
        yield name
    else:
        known = ["all", "labs", *PAPERS, *built_in_studies(), *catalogue.entries(), *model_names()]
        raise unknown("name", name, dict.fromkeys(known))


def _study_needs(study: Study) -> Iterator[str]:
    named = [source for each in study.design().configurations for source in sources(each)]
    for setting, source in [("corpus", str(study.corpus)), *named]:
        if source in catalogue.entries() or (setting == "bert" and not Path(source).exists()):
            yield source

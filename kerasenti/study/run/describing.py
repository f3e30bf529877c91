"""The contents of `study.json`, for a study that is about to run or has run."""

import os
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from kerasenti.datasets import Corpus, catalogue
from kerasenti.study.run import store
from kerasenti.study.run.runner import Runner
from kerasenti.study.spec.plan import Selection
from kerasenti.study.spec.values import plain

_COPIED = ("name", "about", "corpus_note", "protocol", "leaky", "seeds", "metric", "language", "captions")


def write_description(runner: Runner) -> None:
    plan, data, design = runner.plan, runner.data, runner.design
    description = {key: getattr(plan, key) for key in _COPIED} | {
        "corpus": data.corpus.name,
        "credit": data.corpus.credit,
        "notes": data.corpus.notes,
        "labels": data.labels,
        "polarities": data.polarities,
        "dropped": data.corpus.dropped,
        "protocol_text": data.protocol,
        "test_share": plan.test_share if plan.protocol == "holdout" else None,
        "keep_repeats": plan.keep_repeats or plan.leaky,
        "claims": [asdict(claim) for claim in plan.checked_claims(design)] if design else [],
        "published": plain(plan.published),
        "configurations": _configurations(runner),
        "curves": design.curves if design else {},
        "search": _search(runner),
        "clouds": data.clouds if plan.word_clouds else [],
        "failures": sorted(runner.failures),
        "rows": store.write_rows(runner.folder, list(data.corpus.rows)),
        "origin": {"digest": data.digest, "selection": _selection(runner)},
    }
    store.write_description(runner.folder, description)


def _configurations(runner: Runner) -> list[dict[str, Any]]:
    described = []
    for number, (label, tasks) in enumerate(zip(runner.labels, runner.tasks, strict=True)):
        # A search is stored as one configuration, with the settings that all its trials share.
        covered = runner.configurations if runner.searches else [runner.configurations[number]]
        settings, *others = (each.plain() for each in covered)
        model = settings.pop("model")
        shared = {
            name: value
            for name, value in settings.items()
            if name not in runner.plan.search and all(other.get(name) == value for other in others)
        }
        described.append(
            {
                "label": label,
                "model": label if runner.searches else model,
                "variant": runner.design.variants.get(number) if runner.design else None,
                "python_only": any(each.python_only for each in covered),
                "settings": shared,
                "runs": [task.key for task in tasks],
            }
        )
    return described


def _search(runner: Runner) -> dict[str, Any] | None:
    if runner.space is None:
        return None
    from kerasenti.study.run.optimiser import importance

    folds = [search.trials for search in runner.searches]
    return {
        "space": runner.space.described(),
        "trials": runner.searches[0].wanted,
        "folds": [[trial.model_dump() for trial in trials] for trials in folds],
        "chosen": [search.chosen.plain() if search.chosen else {} for search in runner.searches],
        "importance": importance(runner.space, folds),
    }


def _selection(runner: Runner) -> dict[str, Any]:
    """The keys that read the rows again. A path is relative to the study's folder, so both can move."""
    keys = {key.name: getattr(runner.plan, key.name) for key in fields(Selection)}
    corpus = keys["corpus"]
    if isinstance(corpus, Corpus) or corpus == "-":
        keys["corpus"] = None
    elif corpus not in catalogue.entries():
        path = Path(corpus).expanduser().resolve()
        try:
            keys["corpus"] = "./" + Path(os.path.relpath(path, runner.folder.resolve())).as_posix()
        except ValueError:  # On Windows, the two are on different drives.
            keys["corpus"] = str(path)
    return plain(keys)

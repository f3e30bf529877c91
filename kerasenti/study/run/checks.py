"""Fetches and reads what a study's settings name, so that a fault in it shows before any training."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kerasenti.datasets.word_lists import fixed_lexicon, stop_list
from kerasenti.study.run.data import Data
from kerasenti.study.spec.configuration import Configuration
from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import is_seen
from kerasenti.training.sources import Source


def check_sources(configurations: Iterable[Configuration], data: Data) -> None:
    users: dict[Source, list[Configuration]] = {}
    for configuration in configurations:
        for source in configuration.sources:
            users.setdefault(source, []).append(configuration)
    for source, own in users.items():
        _read(source, own)
        if source.setting in ("embedding", "bert"):
            _refuse_seen(source, data)


def _read(source: Source, configurations: list[Configuration]) -> None:
    if source.setting == "lexicon":
        fixed_lexicon(source.name)
    elif source.setting == "stopwords":
        stop_list(source.name)
    elif source.setting == "unlabelled":
        from kerasenti.datasets.streaming import stream_texts

        next(stream_texts(source.name), None)
    elif source.setting == "embedding":
        from kerasenti.vectors import vector_files

        vector_files.read(Path(source.name), limit=2)
    elif source.setting == "bert":
        from kerasenti.bert.hub import Pretrained

        pretrained = Pretrained.find(source.name)
        pretrained.pieces()
        for configuration in configurations:
            pretrained.split_layers(configuration.settings.get("bert_layers", "all"), 0)


def _refuse_seen(source: Source, data: Data) -> None:
    """Vectors from `embed`, and BERT from `pretrain`, record the texts that they were trained on."""
    from kerasenti.embeddings import seen_hashes

    hashes = seen_hashes(source.name)
    if not len(hashes):
        return
    tested = np.unique(np.concatenate([test for _, test in data.folds]))
    if leaked := is_seen([data.corpus.texts[place] for place in tested], hashes).sum():
        command = "pretrain" if source.setting == "bert" else "embed"
        raise KerasentiError(
            f"{source.name} was trained on {leaked:,} of this study's test rows. "
            f"Run kerasenti {command} again, with --exclude and this corpus."
        )

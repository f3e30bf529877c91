"""Train sentiment BERT."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.bert.hub import SEEN, Pretrained
from kerasenti.bert.weights import SAFETENSORS
from kerasenti.datasets.word_lists import fixed_lexicon
from kerasenti.runtime.predictor import write_json
from kerasenti.settings.declaring import parse
from kerasenti.settings.pretraining import PretrainSettings
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import explaining, replacing
from kerasenti.support.outputs import check_writable, contents
from kerasenti.support.paths import cache_dir
from kerasenti.text import Tokenizer
from kerasenti.text.repeats import repeat_hashes
from kerasenti.vectors.unlabelled import Source, unlabelled_texts


def pretrain(
    sources: Source | Sequence[Source],
    out: str | os.PathLike[str],
    *,
    exclude: Source | Sequence[Source] = (),
    text_column: str | int | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> list[dict[str, float]]:
    """Continue BERT's masked-word training on reviews, and return the losses by epoch.

    The folder keeps a hash of each text, so that no model is later tested on those texts. The test part of
    an official split is left out.

    Args:
        sources: Catalogue corpora, files or folders. Labels are not needed.
        out: A new folder. It then serves as the setting `bert`.
        exclude: Corpora whose texts are left out, such as one that you will test on.
        text_column: The column of texts, if it is not found by itself.
        encoding: The files' encoding, if it is not found by itself.
        **settings: The fields of `PretrainSettings`, such as `bert`, `lexicon` and `epochs`.

    Example:
        pretrain(["cars"], "checkpoints/sentiment-bert", exclude=["hotel"], epochs=2)
    """
    folder, chosen = Path(out).expanduser(), parse(PretrainSettings, settings)
    _check_is_new(folder)
    texts = list(dict(unlabelled_texts(sources, exclude, text_column, encoding)).values())
    lexicon = fixed_lexicon(chosen.lexicon)
    seen = np.union1d(repeat_hashes(texts), Pretrained.find(chosen.bert).seen)
    progress.say(f"Pretraining on {len(texts):,} distinct texts.")
    from kerasenti.training.masked_words import train  # It imports Keras, which takes seconds.

    trained = Path(tempfile.mkdtemp(dir=cache_dir("rescued")))
    try:
        history = train(texts, Tokenizer(tuple(lexicon)), lexicon, chosen, trained)
    except BaseException:
        shutil.rmtree(trained)
        raise
    np.save(trained / SEEN, seen)
    summary = {"texts": len(texts), "settings": asdict(chosen), "history": history}
    write_json(trained / "pretraining.json", summary)
    try:
        _copy_model(trained, folder)
    except KerasentiError as error:
        raise KerasentiError(f"{error} The trained model is in {trained} instead.") from error
    shutil.rmtree(trained)
    return history


def _check_is_new(folder: Path) -> None:
    """An earlier model is never replaced: it took long to train, and studies may name it."""
    if folder.is_file() or (folder.is_dir() and any(contents(folder))):
        raise KerasentiError(f"{folder} exists, and will not be replaced. Give --out a new folder.")
    check_writable(folder, folder=True)


def _copy_model(trained: Path, folder: Path) -> None:
    """The weights come last, so that a folder which loads has its record of seen texts."""
    _check_is_new(folder)
    for file in sorted(trained.iterdir(), key=lambda file: file.name == SAFETENSORS):
        with explaining("write", folder), replacing(folder / file.name) as scratch:
            shutil.copyfile(file, scratch)

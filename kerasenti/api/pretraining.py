"""Train sentiment BERT."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti import progress, recipes
from kerasenti.datasets import Corpus, splits
from kerasenti.datasets.streaming import stream_texts
from kerasenti.embeddings.pretrained import SEEN
from kerasenti.errors import KerasentiError
from kerasenti.estimators.base import write_json
from kerasenti.estimators.words import fixed_lexicon
from kerasenti.files import replacing_folder
from kerasenti.settings import overlay
from kerasenti.text import Tokenizer

Source = Corpus | str | os.PathLike[str]


def pretrain(
    sources: Sequence[Source],
    out: str | Path,
    *,
    exclude: Sequence[Source] = (),
    text_column: str | int | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> list[dict[str, float]]:
    """Train on the sources' text, save a folder for the setting `bert`, and return the losses by epoch.

    Reviews in `exclude`, and the test part of a corpus that comes split, are left out. The folder keeps
    a hash of each text that it was trained on, so that a study can refuse to test on them.
    """
    from kerasenti.embeddings.pretrained import Pretrained

    out, chosen = Path(out).expanduser(), overlay(recipes.load("models")["pretrain"], settings)
    if chosen["lexicon"] == "induced" or isinstance(chosen["max_length"], str):
        raise KerasentiError(
            "Pretraining takes dutir, none or a file as its lexicon, and a number as max_length."
        )
    if out.exists() and (out.is_file() or any(out.iterdir()) or out.samefile(Path.cwd())):
        raise KerasentiError(f"{out} exists. Give --out a new folder.")

    def distinct(listed: Sequence[Source], whole: bool) -> dict[str, str]:
        texts = (
            text
            for source in ([listed] if isinstance(listed, Corpus | str | os.PathLike) else listed)
            for text in stream_texts(source, text_column, encoding, with_test=whole)
        )
        return {splits.repeat_key(text): text for text in texts}

    barred, offered = distinct(exclude, True), distinct(sources, False)
    texts = [text for key, text in offered.items() if key not in barred]
    progress.say(
        f"Pretraining on {len(texts):,} distinct texts; {len(offered) - len(texts):,} were excluded."
    )
    if not texts:
        raise KerasentiError("No text is left to pretrain on. Give more sources, or exclude less.")
    lexicon = fixed_lexicon(chosen["lexicon"])
    from kerasenti.pretraining.training import train

    with replacing_folder(out) as scratch:
        history = train(texts, Tokenizer(tuple(lexicon)), lexicon, chosen, scratch)
        np.save(scratch / SEEN, np.union1d(splits.repeat_hashes(texts), Pretrained.find(chosen["bert"]).seen))
        write_json(
            scratch / "pretraining.json", {"texts": len(texts), "settings": chosen, "history": history}
        )
    return history

"""Train sentiment BERT."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti import recipes
from kerasenti.bert.hub import SEEN
from kerasenti.datasets import Corpus
from kerasenti.datasets.streaming import stream_texts
from kerasenti.settings import overlay
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import replacing_folder
from kerasenti.text import Tokenizer
from kerasenti.text.repeats import repeat_hashes, repeat_key
from kerasenti.training.job import write_json
from kerasenti.training.words import fixed_lexicon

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
    from kerasenti.bert.hub import Pretrained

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
        return {repeat_key(text): text for text in texts}

    barred, offered = distinct(exclude, True), distinct(sources, False)
    texts = [text for key, text in offered.items() if key not in barred]
    progress.say(
        f"Pretraining on {len(texts):,} distinct texts; {len(offered) - len(texts):,} were excluded."
    )
    if not texts:
        raise KerasentiError("No text is left to pretrain on. Give more sources, or exclude less.")
    lexicon = fixed_lexicon(chosen["lexicon"])
    from kerasenti.training.masked_words import train

    with replacing_folder(out) as scratch:
        history = train(texts, Tokenizer(tuple(lexicon)), lexicon, chosen, scratch)
        np.save(scratch / SEEN, np.union1d(repeat_hashes(texts), Pretrained.find(chosen["bert"]).seen))
        write_json(
            scratch / "pretraining.json", {"texts": len(texts), "settings": chosen, "history": history}
        )
    return history

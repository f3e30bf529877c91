"""The text that `embed` and `pretrain` learn from."""

import os
from collections.abc import Iterator, Sequence

from kerasenti.datasets import Corpus
from kerasenti.datasets.streaming import stream_texts
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import repeat_key

Source = Corpus | str | os.PathLike[str]


def listed(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, Corpus | str | os.PathLike) else list(sources)


def unlabelled_texts(
    sources: Source | Sequence[Source],
    exclude: Source | Sequence[Source],
    text_column: str | int | None,
    encoding: str | None,
) -> Iterator[tuple[str, str]]:
    """Each text with its `repeat_key`, except empty texts and repeats of a text in `exclude`."""
    # All are opened first, so that a wrong name is refused before any is read.
    streams = [(source, stream_texts(source, text_column, encoding)) for source in listed(sources)]
    excluded = {
        repeat_key(text)
        for source in listed(exclude)
        for text in stream_texts(source, text_column, encoding, with_test=True)
    }
    total = 0
    for source, texts in streams:
        kept = left_out = 0
        for text in texts:
            key = repeat_key(text)
            if key and key not in excluded:
                kept += 1
                yield key, text
            else:
                left_out += 1
        name = source.name if isinstance(source, Corpus) else source
        note = f", and {left_out:,} more that are empty or excluded" if left_out else ""
        progress.say(f"{name}: {kept:,} texts{note}.")
        total += kept
    if not total:
        raise KerasentiError("No text is left to train on. Give more sources, or exclude fewer.")

"""The lexicon or stop list that a setting names, and the tokenizer that uses them."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from kerasenti.datasets import catalogue
from kerasenti.support.files import read_text
from kerasenti.text import Lexicon, Tokenizer, read_dutir, read_lexicon

if TYPE_CHECKING:
    from kerasenti.settings.preparing import TokenSettings

_read_dutir_once = lru_cache(maxsize=1)(read_dutir)


def fixed_lexicon(source: str) -> Lexicon:
    """`dutir` or a file. `none` and `induced` have no fixed words."""
    if source in ("none", "induced"):
        return {}
    if source == "dutir":
        return _read_dutir_once(catalogue.fetch("dutir")[0])
    return read_lexicon(Path(source))


def stop_list(source: str) -> tuple[str, ...]:
    if source == "none":
        return ()
    path = catalogue.fetch(source)[0] if source in catalogue.entries() else Path(source)
    return tuple(read_text(path).split())


def make_tokenizer(settings: "TokenSettings", lexicon: Lexicon | None = None) -> Tokenizer:
    """The tokenizer that the settings describe. It keeps the lexicon's words whole."""
    return Tokenizer(
        added_words=tuple(lexicon or ()),
        stopwords=stop_list(settings.stopwords),
        strip_html=settings.strip_html,
        punctuation=settings.punctuation,
        chinese_only=settings.chinese_only,
        segmenter=settings.segmenter,
    )

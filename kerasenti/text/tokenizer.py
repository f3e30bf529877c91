"""The jieba tokenizer that all word models share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import rjieba

from kerasenti.text.cleaning import clean

_CHINESE = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]+")
_CHARACTER = re.compile("[a-z]+|[0-9]+|.")
# jieba cuts "didn't" at the apostrophe, which would hide the negation.
_CONTRACTION = re.compile("(?<=[a-z])n['’]t\\b")
_COMMON = 5


@lru_cache(maxsize=4)
def _jieba(added_words: tuple[str, ...]) -> Any:
    """One dictionary per list of added words, so that no model sees another's."""
    jieba = rjieba.Jieba()
    for word in added_words:
        jieba.add_word(word, None, None)  # jieba picks a frequency high enough to keep it whole.
    return jieba


def is_punctuation(word: str) -> bool:
    """True for marks and mathematical or modifier signs such as ~ and ^, but not for emoji."""
    return all(unicodedata.category(c)[0] == "P" or c in "~^`|+=<>" for c in word)


@dataclass(frozen=True)
class Tokenizer:
    """Cleans a text and cuts it into words, in jieba's precise mode.

    By default nothing but white space is lost: negation and contrast words, Latin words, digits,
    emoji and punctuation all stay. An added word is kept whole, even if it is also a stop word.
    With `characters`, each character is a word, except in runs of Latin letters or digits. With
    `whole_words`, that is so only of the words that are not among them.
    """

    added_words: tuple[str, ...] = ()
    stopwords: tuple[str, ...] = ()
    strip_html: bool = True
    punctuation: bool = True
    chinese_only: bool = False
    characters: bool = False
    whole_words: tuple[str, ...] | None = None

    def __call__(self, text: str) -> list[str]:
        return list(filter(None, map(self._kept.__getitem__, self.cut(text))))

    def cut(self, text: str) -> list[str]:
        """Every piece of the cleaned text, before any is filtered out."""
        text = clean(text, self.strip_html)
        if "'" in text or "’" in text:
            text = _CONTRACTION.sub(" not", text)
        pieces = _CHARACTER.findall(text) if self.characters else self._segmenter.cut(text)
        if (whole := self._whole) is None:
            return pieces
        return [
            part for piece in pieces for part in ((piece,) if piece in whole else _CHARACTER.findall(piece))
        ]

    def spelling_rare_words(self, texts: Iterable[str]) -> "Tokenizer":
        """A tokenizer that keeps whole only the words that several of these texts have."""
        counts = Counter(chain.from_iterable(set(self.cut(text)) for text in texts))
        return replace(self, whole_words=tuple(sorted(word for word, n in counts.items() if n >= _COMMON)))

    def keeps(self, piece: str) -> bool:
        return not (
            piece.isspace()
            or piece in self._stopwords
            or (self.chinese_only and not _CHINESE.fullmatch(piece))
            or (not self.punctuation and is_punctuation(piece))
        )

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        return [self(text) for text in texts]

    def get_config(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Tokenizer":
        lists = {name: tuple(value) for name, value in config.items() if isinstance(value, list)}
        return cls(**{**config, **lists})

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_config, (self.get_config(),)

    @cached_property
    def _segmenter(self) -> Any:
        return _jieba(self.added_words)

    @cached_property
    def _whole(self) -> frozenset[str] | None:
        """A stop word stays whole, so that it is still removed."""
        if self.whole_words is None:
            return None
        return frozenset([*self.whole_words, *self.added_words, *self._stopwords])

    @cached_property
    def _stopwords(self) -> frozenset[str]:
        return frozenset(map(clean, self.stopwords)) - frozenset(self.added_words)

    @cached_property
    def _kept(self) -> "_Verdicts":
        return _Verdicts(self)


class _Verdicts(dict[str, str]):
    """Maps a piece to one shared copy of itself, or to "" if it is filtered out."""

    _LIMIT = 500_000

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._keeps = tokenizer.keeps

    def __missing__(self, piece: str) -> str:
        if len(self) >= self._LIMIT:
            self.clear()
        verdict = self[piece] = piece if self._keeps(piece) else ""
        return verdict

"""The jieba tokenizer that all word models share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from kerasenti.support.errors import unknown
from kerasenti.text.cleaning import CHINESE, NORMALISATION, check_normalisation, clean, clean_word
from kerasenti.text.rules import split_modifier
from kerasenti.text.segmenters import SEGMENTERS, Segmenter, load_segmenter

_CHARACTER = re.compile("[a-z]+|[0-9]+|.")
# jieba cuts "didn't" at the apostrophe, which would hide the negation.
_CONTRACTION = re.compile("(?<=[a-z])n['’]t\\b")
# A word is common when this many texts have it.
_COMMON = 5


def is_punctuation(word: str) -> bool:
    """True for marks and mathematical or modifier signs such as ~ and ^, but not for emoji."""
    return all(unicodedata.category(c)[0] == "P" or c in "~^`|+=<>" for c in word)


@dataclass(frozen=True)
class Tokenizer:
    """Cleans a text and cuts it into words, in jieba's precise mode.

    By default nothing but white space is lost: negation and contrast words, Latin words, digits, emoji and
    punctuation all stay.

    Args:
        added_words: Words to keep whole and apart, such as a lexicon's. They are never removed as stop words.
        stopwords: Words to remove.
        strip_html: Whether to remove tags and decode entities.
        punctuation: Whether to keep punctuation.
        chinese_only: Whether to remove every word that is not in Chinese characters.
        characters: Whether each character is a token. A run of Latin letters or of digits stays whole.
        whole_words: If given, every other word is spelled out in characters. These tokens are "subwords".
        segmenter: "rjieba", or "jieba" for the slower original in Python.
        normalisation: The version of the cleaning. A saved model keeps the one that it was trained with.

    Example:
        >>> Tokenizer(added_words=("差",))("質量太差了！")
        ['质量', '太', '差', '了', '!']
    """

    added_words: tuple[str, ...] = ()
    stopwords: tuple[str, ...] = ()
    strip_html: bool = True
    punctuation: bool = True
    chinese_only: bool = False
    characters: bool = False
    whole_words: tuple[str, ...] | None = None
    segmenter: str = "rjieba"
    normalisation: int = NORMALISATION

    def __post_init__(self) -> None:
        if self.segmenter not in SEGMENTERS:
            raise unknown("segmenter", self.segmenter, SEGMENTERS)
        check_normalisation(self.normalisation)

    def __call__(self, text: str) -> list[str]:
        """The tokens of a text."""
        return self.tokens(self.segment(self.clean(text)))

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        """The tokens of each text."""
        return [self(text) for text in texts]

    def cut(self, text: str) -> list[str]:
        """Every piece of the cleaned text, before any is filtered out."""
        return list(chain.from_iterable(map(self._split, self.segment(self.clean(text)))))

    # The three steps of a call. Tokenizers that differ only in their filters and `whole_words` can share the
    # results of the first two, which take most of the time.

    def clean(self, text: str) -> str:
        """The text as this tokenizer's model sees it."""
        return clean(text, self.strip_html, True, self.normalisation)

    def segment(self, cleaned: str) -> list[str]:
        """The segmenter's words for a cleaned text."""
        if "'" in cleaned or "’" in cleaned:
            cleaned = _CONTRACTION.sub(" not", cleaned)
        return _CHARACTER.findall(cleaned) if self.characters else self._segmenter.cut(cleaned)

    def tokens(self, words: Iterable[str]) -> list[str]:
        """The tokens for a segmented text: rare words are spelled out, and the filters are applied."""
        tokens: list[str] = []
        for of_word in map(self._tokens_of_word.__getitem__, words):
            tokens += of_word
        return tokens

    def with_common_words(self, segmented: Iterable[Sequence[str]]) -> Tokenizer:
        """A subword tokenizer, which keeps whole only the words that five of these segmented texts have."""
        counts = Counter(chain.from_iterable(map(set, segmented)))
        return replace(self, whole_words=tuple(sorted(word for word, n in counts.items() if n >= _COMMON)))

    def spelling_rare_words(self, texts: Iterable[str]) -> Tokenizer:
        """`with_common_words`, for texts that have not been segmented."""
        return self.with_common_words(self.segment(self.clean(text)) for text in texts)

    def keeps(self, piece: str) -> bool:
        """Whether a piece passes the filters."""
        return not (
            piece.isspace()
            or piece in self._stopwords
            or (self.chinese_only and not CHINESE.fullmatch(piece))
            or (not self.punctuation and is_punctuation(piece))
        )

    def get_config(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Tokenizer:
        """The tokenizer that was saved. Checkpoints of formats 1 and 2 name no normalisation, and used 1."""
        lists = {name: tuple(value) for name, value in config.items() if isinstance(value, list)}
        arguments: dict[str, Any] = {"normalisation": 1, **config, **lists}
        return cls(**arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_config, (self.get_config(),)

    def _split(self, word: str) -> Sequence[str]:
        """The pieces of one of the segmenter's words."""
        pieces = self._free_added_words(word) if self._added and self.normalisation > 1 else [word]
        if self._whole is None or (len(pieces) == 1 and word in self._whole):
            return pieces
        spelled = ([piece] if piece in self._whole else _CHARACTER.findall(piece) for piece in pieces)
        return list(chain.from_iterable(spelled))

    def _free_added_words(self, word: str) -> list[str]:
        """Split a word that hides an added word, so that a lexicon finds it. 差不多 and 出差 stay whole."""
        if len(word) == 1 or word in self._added or not CHINESE.fullmatch(word):
            return [word]
        # jieba's dictionary lists some phrases of a degree or negation word and an adjective, such as 太贵.
        if parts := split_modifier(word, self._added):
            return parts
        # jieba's HMM joins single characters into new words, such as 太差, even if they were added.
        if not self._added.isdisjoint(word) and not self._segmenter.in_dictionary(word):
            return self._segmenter.cut_without_hmm(word)
        return [word]

    @cached_property
    def _added_in_order(self) -> tuple[str, ...]:
        if self.normalisation == 1:
            return tuple(self.added_words)
        return tuple(filter(None, map(clean_word, self.added_words)))

    @cached_property
    def _added(self) -> frozenset[str]:
        return frozenset(self._added_in_order)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return load_segmenter(self.segmenter, self._added_in_order)

    @cached_property
    def _whole(self) -> frozenset[str] | None:
        """A stop word stays whole, so that it is still removed."""
        if self.whole_words is None:
            return None
        return frozenset([*self.whole_words, *self._added, *self._stopwords])

    @cached_property
    def _stopwords(self) -> frozenset[str]:
        if self.normalisation == 1:
            return frozenset(clean(word, normalisation=1) for word in self.stopwords) - self._added
        return frozenset(map(clean_word, self.stopwords)) - self._added

    @cached_property
    def _tokens_of_word(self) -> _Memo:
        return _Memo(lambda word: tuple(filter(self.keeps, self._split(word))))


class _Memo(dict[str, tuple[str, ...]]):
    """Remembers each word's tokens. Documents then share one copy of each token, which saves memory."""

    _LIMIT = 500_000

    def __init__(self, compute: Callable[[str], tuple[str, ...]]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) >= self._LIMIT:
            self.clear()
        tokens = self[word] = self._compute(word)
        return tokens

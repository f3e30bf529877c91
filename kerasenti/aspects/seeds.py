"""What the seed words say: how to cut a text, which dimension a word points to, and its polarity."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from kerasenti import recipes
from kerasenti.aspects.dimensions import Dimension
from kerasenti.text import Lexicon, Tokenizer, mark_pauses
from kerasenti.text.rules import CONTRAST, DEGREE, NEGATION

_RULES = recipes.load("rules")
AMOUNTS = dict.fromkeys(_RULES["amounts"]["up"], 1) | dict.fromkeys(_RULES["amounts"]["down"], -1)
_OPINIONS = dict.fromkeys(_RULES["opinions"]["good"], 1.0) | dict.fromkeys(_RULES["opinions"]["bad"], -1.0)
_WHOLE = frozenset(_RULES["clauses"]["whole"])
_LONGEST_COMPOUND = 8
_CACHED_WORDS = 200_000


class Seeds:
    """The seed words of a set of dimensions, ready for look-up.

    Attributes:
        directions: For each word that names a dimension, whether more of it is better (1) or worse (-1).
        broad: The naming words that give way to any other sign of a dimension.
        implied: The dimension of each opinion word that belongs to just one, as 省油 does to fuel.
        lexicons: Each dimension's opinion words, and under None those for a clause of no dimension.
    """

    def __init__(self, dimensions: Sequence[Dimension]) -> None:
        self.directions = {word: sign for each in dimensions for word, sign in each.names.items()}
        self._owners = {word: each.key for each in dimensions for word in each.names}
        self.broad = frozenset(word for each in dimensions for word in each.broad)
        uses = Counter(word for each in dimensions for word in each.opinions)
        own = {word for word, count in uses.items() if count == 1} - AMOUNTS.keys() - _OPINIONS.keys()
        self.implied = {word: each.key for each in dimensions for word in each.opinions if word in own}
        shared = _OPINIONS | {w: sign for each in dimensions for w, sign in each.opinions.items() if w in own}
        self.lexicons: dict[str | None, Lexicon] = {None: shared}
        self.lexicons.update({each.key: shared | each.opinions for each in dimensions})

        self._known = {*self._owners, *uses, *_OPINIONS, *AMOUNTS, *NEGATION, *DEGREE, *CONTRAST}
        added = sorted(word for word in self._known if len(word) > 1 and not word.isascii())
        self._tokenizer = Tokenizer(added_words=tuple(added))
        self._inner = sorted((word for word in added if word in self._owners), key=len, reverse=True)
        # Each of these is asked about every word of a corpus, and so is cached.
        self._parts = lru_cache(maxsize=_CACHED_WORDS)(lambda piece: self._split(piece) or (piece,))
        self.name_in = lru_cache(maxsize=_CACHED_WORDS)(self._name_in)
        self.named = lru_cache(maxsize=_CACHED_WORDS)(self._named)

    def cut(self, text: str) -> list[str]:
        """jieba's pieces, with those made of seed and rule words taken apart: 太差, 价格便宜."""
        return list(chain.from_iterable(map(self._parts, self._tokenizer.cut(mark_pauses(text)))))

    def _named(self, word: str) -> str | None:
        """The dimension that `word` names."""
        return self._owners.get(self.name_in(word))

    def is_opinion(self, word: str) -> bool:
        return word in AMOUNTS or word in self.lexicons[None]

    def _name_in(self, word: str) -> str:
        """The seed word that `word` is or holds, as 刹车片 holds 刹车, or else ""."""
        if word in self._known:
            return word if word in self._owners else ""
        return next((name for name in self._inner if name in word), "")

    def _split(self, piece: str) -> tuple[str, ...]:
        if piece in self._known:
            return (piece,)
        if piece not in _WHOLE and not piece.isascii() and len(piece) <= _LONGEST_COMPOUND:
            for end in range(len(piece) - 1, 0, -1):
                if piece[:end] in self._known and (rest := self._split(piece[end:])):
                    return (piece[:end], *rest)
        # jieba also glues 很 to words that no list holds, which would hide them from growth.
        return ("很", piece[1:]) if piece.startswith("很") else ()

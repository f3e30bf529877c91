"""Chinese word segmentation, by jieba or by its Rust port, rjieba."""

import logging
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kerasenti.support.errors import KerasentiError


class Segmenter(NamedTuple):
    """jieba's precise mode. Its hidden Markov model (HMM) guesses words that its dictionary lacks."""

    cut: Callable[[str], list[str]]
    cut_without_hmm: Callable[[str], list[str]]
    in_dictionary: Callable[[str], bool]


def _rjieba(added_words: tuple[str, ...]) -> Segmenter:
    import rjieba

    jieba = rjieba.Jieba()
    for word in added_words:
        jieba.add_word(word, None, None)  # jieba picks a frequency high enough to keep it whole.
    return Segmenter(jieba.cut, lambda text: jieba.cut(text, hmm=False), jieba.has_word)


def _jieba(added_words: tuple[str, ...]) -> Segmenter:
    from kerasenti.support.paths import cache_dir

    try:
        with warnings.catch_warnings(action="ignore"):  # Of its own escapes, and of pkg_resources.
            import jieba
    except ImportError as error:
        raise KerasentiError('segmenter = "jieba" needs that package. Run: pip install jieba') from error
    jieba.setLogLevel(logging.WARNING)
    own = jieba.Tokenizer()
    # By default it loads a file that any user of the machine can write.
    own.tmp_dir = str(cache_dir("jieba"))
    own.initialize()
    for word in added_words:
        own.add_word(word)
    return Segmenter(own.lcut, lambda text: own.lcut(text, HMM=False), lambda word: bool(own.FREQ.get(word)))


SEGMENTERS = {"rjieba": _rjieba, "jieba": _jieba}


@lru_cache(maxsize=4)
def load_segmenter(name: str, added_words: tuple[str, ...]) -> Segmenter:
    """One dictionary per list of added words, so that no model sees another's."""
    return SEGMENTERS[name](added_words)

"""Cleaning, jieba, the vocabulary and sentiment lexicons."""

from kerasenti.text.cleaning import clean, clean_word, is_empty, mark_pauses
from kerasenti.text.lexicon import Lexicon, induce_lexicon, read_dutir, read_lexicon
from kerasenti.text.tokenizer import Tokenizer
from kerasenti.text.vocabulary import PADDING, UNKNOWN, Vocabulary

__all__ = [
    "PADDING",
    "UNKNOWN",
    "Lexicon",
    "Tokenizer",
    "Vocabulary",
    "clean",
    "clean_word",
    "induce_lexicon",
    "is_empty",
    "mark_pauses",
    "read_dutir",
    "read_lexicon",
]

"""Cleaning, jieba, the vocabulary and sentiment lexicons."""

from kerasenti.text.cleaning import clean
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
    "induce_lexicon",
    "read_dutir",
    "read_lexicon",
]

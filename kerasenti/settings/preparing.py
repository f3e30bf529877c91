"""The settings that prepare a model's input: its rows, its words and their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from kerasenti.settings.conditions import A_FILE, SOME, OnlyWhen
from kerasenti.settings.kinds import File, NameOrPath, Source

DEFAULT_BERT = "google-bert/bert-base-chinese"

TrainedVectors = Literal["cbow", "skipgram", "fasttext"]
TRAINED_VECTORS = ("cbow", "skipgram", "fasttext")

# A classical model reads words or vectors only with these `features`. Other models have no such setting.
_READS_WORDS = OnlyWhen(features=("word-tfidf", "word-counts", "vectors"))
_READS_VECTORS = OnlyWhen(features="vectors")

Seed = Annotated[int, Field(ge=0, le=2**31 - 1, description="Seeds every random choice in training")]
MinLength = Annotated[int, Field(ge=0, description="Training rows with fewer characters are left out")]
StripHtml = Annotated[bool, Field(description="Remove HTML tags and decode entities")]
Bert = Annotated[
    NameOrPath, Source(), Field(description="A Hugging Face model (NAME or NAME@REVISION), or a folder")
]


@dataclass(frozen=True, kw_only=True)
class RowSettings:
    """Every model has these."""

    seed: Seed = 0
    min_length: MinLength = 0
    class_weight: Annotated[
        Literal["auto", "balanced", "none"],
        Field(description="Class weights in the loss; auto weights only classes under 1/3 of the largest"),
    ] = "auto"
    strip_html: StripHtml = True


@dataclass(frozen=True, kw_only=True)
class TokenSettings:
    """How text becomes words."""

    strip_html: StripHtml = True
    segmenter: Annotated[
        Literal["rjieba", "jieba"],
        Field(description="The word segmenter: jieba, or its faster Rust port"),
        _READS_WORDS,
        OnlyWhen(tokens=("auto", "words", "subwords")),
    ] = "rjieba"
    punctuation: Annotated[bool, Field(description="Keep punctuation marks")] = True
    chinese_only: Annotated[bool, Field(description="Keep only words made of Chinese characters")] = False
    stopwords: Annotated[
        Literal["none", "stopwords-yang", "stopwords-hit"] | File,
        Source(),
        Field(description="Words to remove"),
    ] = "none"


@dataclass(frozen=True, kw_only=True)
class WordSettings(RowSettings, TokenSettings):
    """Words, and their sentiment weights."""

    lexicon: Annotated[
        Literal["none", "induced", "dutir"] | File,
        Source(),
        Field(description="Source of the words' sentiment weights"),
        _READS_VECTORS,
    ] = "none"
    lexicon_evidence: Annotated[
        float,
        Field(ge=0, description="The z-score that a word needs to enter an induced lexicon"),
        OnlyWhen(lexicon="induced"),
    ] = 3.0
    lexicon_weights: Annotated[
        Literal["intensity", "z-score"],
        Field(description="A word's signed intensity, or its z-score as in the SLCABG authors' code"),
        OnlyWhen(lexicon=("induced", "dutir", A_FILE)),
    ] = "intensity"


@dataclass(frozen=True, kw_only=True)
class VectorSettings(WordSettings):
    """The vocabulary, and its word vectors."""

    vocab_size: Annotated[
        int,
        Field(ge=1, le=2_000_000, description="Thesaurus size: how many of the most frequent words are kept"),
        _READS_WORDS,
    ] = 35_000
    embedding: Annotated[
        Literal["auto", TrainedVectors, "bert", "random"] | File,
        Source(),
        Field(description="Source of the word vectors; auto is fasttext for a small corpus, or else cbow"),
        _READS_VECTORS,
    ] = "cbow"
    embedding_dim: Annotated[
        int,
        Field(ge=1, le=4096, description="Dimensions of a word vector"),
        OnlyWhen(embedding=("auto", *TRAINED_VECTORS, "random")),
    ] = 128
    embedding_scale: Annotated[
        float,
        Field(ge=0, description="Standard deviation given to each dimension; 0 leaves the vectors unchanged"),
        _READS_VECTORS,
    ] = 0.1
    unlabelled: Annotated[
        Sequence[NameOrPath],
        Source(),
        Field(description="More corpora or files to train the word vectors on"),
        OnlyWhen(embedding=("auto", *TRAINED_VECTORS)),
    ] = ()
    own_text: Annotated[
        bool,
        Field(description="Train the word vectors on the training rows too, and not only on unlabelled"),
        OnlyWhen(unlabelled=SOME),
    ] = True
    bert: Annotated[Bert, OnlyWhen(embedding="bert")] = DEFAULT_BERT

"""The settings of each family of models. A network also has those of its builder's signature."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from kerasenti.settings.conditions import OnlyWhen
from kerasenti.settings.fitting import FitSettings
from kerasenti.settings.preparing import DEFAULT_BERT, Bert, RowSettings, VectorSettings

MaxLength = Annotated[
    Annotated[int, Field(ge=1, le=100_000)] | Literal["auto", "mean", "max"],
    Field(description="Tokens kept of each review; auto cuts only training rows that are outliers"),
]
TunedLayers = Annotated[
    Annotated[int, Field(ge=0, le=96)] | Literal["all"],
    Field(description="Top BERT layers that are fine-tuned"),
]

_NGRAMS = OnlyWhen(features=("char-tfidf", "word-tfidf", "char-counts", "word-counts"))


@dataclass(frozen=True, kw_only=True)
class WordInputSettings(VectorSettings):
    """What a word network reads."""

    tokens: Annotated[
        Literal["auto", "words", "subwords", "characters"],
        Field(
            description="What the network reads; subwords are common words, and the characters of rare ones"
        ),
    ] = "words"
    max_length: MaxLength = "auto"
    train_embedding: Annotated[
        bool, Field(description="Fine-tune the word vectors (off by default with embedding=bert)")
    ] = True


@dataclass(frozen=True, kw_only=True)
class WordNetworkSettings(FitSettings, WordInputSettings):
    pass


@dataclass(frozen=True, kw_only=True)
class BertNetworkSettings(FitSettings, RowSettings):
    bert: Bert = DEFAULT_BERT
    bert_layers: Annotated[
        Annotated[int, Field(ge=1, le=96)] | Literal["all"],
        Field(description="BERT layers that are kept, from the bottom"),
    ] = "all"
    tuned_layers: TunedLayers = 2
    max_length: MaxLength = 512
    encoder_learning_rate: Annotated[
        float, Field(ge=1e-9, le=10, description="Peak learning rate of the fine-tuned BERT layers")
    ] = 1e-4


@dataclass(frozen=True, kw_only=True)
class ClassicalSettings(VectorSettings):
    features: Annotated[
        Literal["char-tfidf", "word-tfidf", "char-counts", "word-counts", "vectors"],
        Field(description="n-grams of characters or words, or the mean of the word vectors"),
    ] = "char-tfidf"
    ngrams: Annotated[int, Field(ge=1, le=6, description="Longest n-gram"), _NGRAMS] = 3
    min_count: Annotated[
        int, Field(ge=1, description="An n-gram must occur in this many training rows"), _NGRAMS
    ] = 2


@dataclass(frozen=True, kw_only=True)
class NaiveBayesSettings(ClassicalSettings):
    alpha: Annotated[float, Field(ge=1e-9, description="Additive smoothing"), _NGRAMS] = 0.1


@dataclass(frozen=True, kw_only=True)
class SvmSettings(ClassicalSettings):
    C: Annotated[float, Field(ge=1e-9, description="Penalty on errors; a smaller C regularises more")] = 0.5


@dataclass(frozen=True, kw_only=True)
class NeighboursSettings(ClassicalSettings):
    neighbours: Annotated[int, Field(ge=1, le=10_000, description="Neighbours that vote")] = 50


@dataclass(frozen=True, kw_only=True)
class ForestSettings(ClassicalSettings):
    trees: Annotated[int, Field(ge=1, le=10_000, description="Trees in the forest")] = 200


@dataclass(frozen=True, kw_only=True)
class BlendSettings(RowSettings):
    """A blend also has those settings of its networks that `recipes/models.toml` lists."""

    held_out: Annotated[
        float,
        Field(ge=0.01, le=1, description="Share of the rows, up to 6,000, used to fit the members' weights"),
    ] = 1.0
    epochs: Annotated[
        Annotated[int, Field(ge=1, le=1000)] | Literal["auto"],
        Field(
            description="Passes of each network over the training rows; auto gives fewer to a large corpus"
        ),
    ] = "auto"

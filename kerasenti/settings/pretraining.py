"""The settings of training on text with no labels: `embed` and `pretrain`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from kerasenti.settings.fitting import BatchSize, Epochs, LearningRate, Precision, Warmup
from kerasenti.settings.kinds import File, Source
from kerasenti.settings.preparing import DEFAULT_BERT, Bert, Seed, TokenSettings, TrainedVectors

FixedLexicon = Annotated[Literal["none", "dutir"] | File, Source()]


@dataclass(frozen=True, kw_only=True)
class EmbedSettings(TokenSettings):
    """Word vectors."""

    method: Annotated[TrainedVectors, Field(description="How the vectors are trained")] = "cbow"
    dim: Annotated[int, Field(ge=1, le=4096, description="Dimensions of a word vector")] = 300
    min_count: Annotated[int, Field(ge=1, description="Words that occur fewer times are left out")] = 2
    epochs: Annotated[
        Annotated[int, Field(ge=1, le=1000)] | None,
        Field(description="Passes over the text; by default 5, and up to 20 for a small text"),
    ] = None
    workers: Annotated[
        Annotated[int, Field(ge=1, le=1024)] | None,
        Field(description="Threads; by default one for each core. Only 1 gives repeatable vectors"),
    ] = None
    lexicon: Annotated[FixedLexicon, Field(description="Words to keep whole")] = "none"
    seed: Seed = 0


@dataclass(frozen=True, kw_only=True)
class PretrainSettings:
    """Sentiment BERT. The paper gives none of these values."""

    bert: Bert = DEFAULT_BERT
    lexicon: Annotated[FixedLexicon, Field(description="The sentiment words")] = "dutir"
    tuned_layers: Annotated[
        Annotated[int, Field(ge=0, le=96)] | Literal["all"], Field(description="Top layers that are trained")
    ] = 4
    max_length: Annotated[int, Field(ge=3, le=100_000, description="Tokens kept of each text")] = 128
    mask_rate: Annotated[float, Field(ge=0, le=1, description="Share of other tokens that are masked")] = 0.12
    lexicon_mask_rate: Annotated[
        float, Field(ge=0, le=1, description="Share of lexicon words that are masked, as whole words")
    ] = 0.4
    lexicon_weight: Annotated[
        float, Field(gt=0, le=100, description="Weight of a lexicon word in the masked-word loss")
    ] = 2.0
    sentiment_weight: Annotated[
        float, Field(ge=0, le=100, description="Weight of the loss on a masked word's sentiment")
    ] = 1.0
    epochs: Epochs = 1
    batch_size: BatchSize = 32
    learning_rate: LearningRate = 1e-4
    warmup: Warmup = 0.1
    precision: Precision = "auto"
    seed: Seed = 0

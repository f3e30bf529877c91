"""The settings of training a network with Keras."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from kerasenti.settings.conditions import SOME, OnlyWhen

Epochs = Annotated[int, Field(ge=1, le=1000, description="Passes over the training rows, at most")]
BatchSize = Annotated[int, Field(ge=1, le=8192, description="Reviews in each training step")]
LearningRate = Annotated[float, Field(ge=1e-9, le=10, description="The optimizer's learning rate")]
Warmup = Annotated[
    float, Field(ge=0, le=0.9, description="Share of training over which the learning rate rises from 0")
]


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """Every network has these."""

    epochs: Epochs = 12
    batch_size: BatchSize = 64
    learning_rate: LearningRate = 0.001
    warmup: Warmup = 0.0
    validation: Annotated[
        float,
        Field(
            ge=0, le=0.5, description="Share of training rows kept for early stopping; 0 trains every epoch"
        ),
    ] = 0.1
    patience: Annotated[
        int,
        Field(ge=1, description="Epochs without a lower validation loss before stopping"),
        OnlyWhen(validation=SOME),
    ] = 2
    average_weights: Annotated[
        bool, Field(description="Score and keep the mean of the weights over an epoch, not their last state")
    ] = True
    adversarial: Annotated[
        float,
        Field(ge=0, le=100, description="Size of the perturbation in adversarial training; 0 turns it off"),
    ] = 0.0

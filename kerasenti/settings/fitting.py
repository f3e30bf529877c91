"""The settings of training a network with Keras."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, PlainValidator, WithJsonSchema

from kerasenti.settings.conditions import SOME, OnlyWhen
from kerasenti.settings.keras_objects import Blueprint, is_a

Epochs = Annotated[int, Field(ge=1, le=1000, description="Passes over the training rows, at most")]
BatchSize = Annotated[int, Field(ge=1, le=8192, description="Reviews in each training step")]
LearningRate = Annotated[float, Field(ge=1e-9, le=10, description="The optimizer's learning rate")]
Warmup = Annotated[
    float, Field(ge=0, le=0.9, description="Share of training over which the learning rate rises from 0")
]
Precision = Annotated[
    Literal["auto", "float32", "bfloat16"],
    Field(description="Number format of matrix products in training; auto is bfloat16 if supported"),
]

OptimizerName = Literal[
    "adam", "adamw", "sgd", "rmsprop", "nadam", "adamax", "adagrad", "adadelta", "adafactor", "lamb", "lion",
    "ftrl", "muon",
]  # fmt: skip
ScheduleName = Literal["constant", "linear", "cosine"]

_NAMED_OPTIMIZER = OnlyWhen(optimizer=get_args(OptimizerName))
_NAMED_SCHEDULE = OnlyWhen(schedule=get_args(ScheduleName))


def _keras_object(keras_class: str, functions: bool = False) -> PlainValidator:
    def check(value: Any) -> Blueprint:
        if isinstance(value, Blueprint):
            return value
        is_function = callable(value) and not inspect.isclass(value)
        if not (is_a(value, keras_class) or (functions and is_function)):
            raise ValueError(f"not a Keras {keras_class}")
        return Blueprint.of(value)

    return PlainValidator(check)


def _keras_loss_name(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("not a name")
    from kerasenti.backend import keras

    keras.losses.get(value)
    return value


Optimizer = Annotated[Any, _keras_object("Optimizer"), WithJsonSchema({"title": "a Keras optimizer"})]
Loss = Annotated[Any, _keras_object("Loss", functions=True), WithJsonSchema({"title": "a Keras loss"})]
LossName = Annotated[str, PlainValidator(_keras_loss_name), WithJsonSchema({"title": "a Keras loss's name"})]
Schedule = Annotated[
    Any, _keras_object("LearningRateSchedule"), WithJsonSchema({"title": "a Keras schedule"})
]
Callback = Annotated[Any, _keras_object("Callback"), WithJsonSchema({"title": "a Keras callback"})]


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """Every network has these. A Keras object among them is held as a `Blueprint`."""

    epochs: Epochs = 12
    batch_size: BatchSize = 64
    optimizer: Annotated[
        OptimizerName | Optimizer,
        Field(union_mode="left_to_right", description="The optimizer; an object keeps its own learning rate"),
    ] = "adam"
    learning_rate: Annotated[LearningRate, _NAMED_OPTIMIZER, _NAMED_SCHEDULE] = 0.001
    schedule: Annotated[
        ScheduleName | Schedule,
        Field(union_mode="left_to_right", description="How the learning rate falls to 0 after the warm-up"),
    ] = "constant"
    warmup: Annotated[Warmup, _NAMED_SCHEDULE] = 0.0
    weight_decay: Annotated[
        float,
        Field(ge=0, le=10, description="Decoupled weight decay, as in AdamW; 0.004 by default with adamw"),
        _NAMED_OPTIMIZER,
    ] = 0.0
    loss: Annotated[
        Literal["crossentropy", "focal"] | Loss | LossName,
        Field(union_mode="left_to_right", description="The loss function"),
    ] = "crossentropy"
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
        Annotated[float, Field(ge=0, le=100)] | Literal["auto"],
        Field(description="Size of the perturbation in adversarial training; 0 turns it off"),
    ] = 0.0
    callbacks: Annotated[
        Sequence[Callback], Field(description="Keras callbacks, copied for each fit (in Python only)")
    ] = ()
    precision: Precision = "auto"

"""Compiles a classifier, from the settings or as its builder did."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from kerasenti.backend import ON_TENSORFLOW, keras
from kerasenti.settings.fitting import FitSettings
from kerasenti.settings.keras_objects import Blueprint
from kerasenti.support.errors import KerasentiError
from kerasenti.training.fitting.losses import Accuracy, make_loss
from kerasenti.training.fitting.optimizers import make_optimizer, scale_rate, use_dense_gradients
from kerasenti.training.fitting.schedules import RateSchedule

_OF_THE_OPTIMIZER = (
    "optimizer",
    "learning_rate",
    "schedule",
    "warmup",
    "weight_decay",
    "encoder_learning_rate",
)


@dataclass(frozen=True)
class Encoder:
    """The pretrained variables of a network, and their learning rate."""

    variables: Sequence[Any]
    learning_rate: float


def refuse_void(names: Sequence[str], chosen: Collection[str], reason: str) -> None:
    """Refuse any of the settings `names` that the user has chosen."""
    for name in names:
        if name in chosen:
            raise KerasentiError(
                f"The setting {name} has no effect, because {reason}. Leave one of them out."
            )


def compile_trainer(
    trainer: keras.Model,
    network: keras.Model,
    settings: FitSettings,
    chosen: Collection[str],
    encoder: Encoder | None,
) -> list[keras.callbacks.Callback]:
    """Compile `trainer` to train `network`, and return the callbacks that its optimizer needs."""
    options: dict[str, Any] = {"loss": make_loss(settings.loss, network.outputs[0].shape[-1])}
    callbacks: list[keras.callbacks.Callback] = []
    if network.compiled:
        refuse_void(_OF_THE_OPTIMIZER, chosen, "the builder compiles its model with an optimizer of its own")
        options |= _as_compiled(network, chosen)
    else:
        options["optimizer"], callbacks = _optimizer(settings, chosen, encoder)
    if getattr(options["loss"], "from_logits", False):
        raise KerasentiError(
            "The loss has from_logits=True, but a network must give probabilities. End it with a sigmoid "
            "or a softmax, and leave from_logits out."
        )
    if ON_TENSORFLOW:
        use_dense_gradients(options["optimizer"])
    options["weighted_metrics"] = [Accuracy(), *options.get("weighted_metrics", [])]
    # On TensorFlow, XLA would compile anew for every length of batch, and could not use cuDNN.
    trainer.compile(**options, jit_compile=not ON_TENSORFLOW and not options.get("run_eagerly"))
    return callbacks


def _as_compiled(network: keras.Model, chosen: Collection[str]) -> dict[str, Any]:
    # Keras has no public way to read the metrics as they were given. `get_compile_config` serialises them,
    # which a user's own metric may not survive, and `metrics` does not say which of them are weighted.
    arguments = network._compile_config.config
    options = {"run_eagerly": arguments["run_eagerly"]}
    for kind in ("metrics", "weighted_metrics"):
        metrics = keras.tree.flatten(arguments[kind] or [])
        options[kind] = [metric for metric in metrics if getattr(metric, "name", metric) != "accuracy"]
    if network.loss is not None:
        refuse_void(["loss"], chosen, "the builder compiles its model with a loss of its own")
        options["loss"] = keras.tree.flatten(network.loss)[0]
    return options | {"optimizer": network.optimizer}


def _optimizer(
    settings: FitSettings, chosen: Collection[str], encoder: Encoder | None
) -> tuple[Any, list[keras.callbacks.Callback]]:
    rate = (
        settings.schedule.make()
        if isinstance(settings.schedule, Blueprint)
        else float(settings.learning_rate)
    )
    optimizer = make_optimizer(settings.optimizer, rate, settings.weight_decay)
    if isinstance(settings.optimizer, Blueprint) and callable(settings.optimizer.state.get("learning_rate")):
        refuse_void(["schedule", "warmup"], chosen, "the optimizer has a schedule of its own")
        rate = settings.optimizer.state["learning_rate"]
    rate_changers = (keras.callbacks.ReduceLROnPlateau, keras.callbacks.LearningRateScheduler)
    if callable(rate) and any(isinstance(callback.state, rate_changers) for callback in settings.callbacks):
        raise KerasentiError(
            "A callback cannot change the learning rate that a Keras schedule gives. Leave one of them out, "
            "or set schedule to linear or cosine."
        )
    if encoder:
        if isinstance(settings.optimizer, Blueprint) or callable(rate):
            # Whoever gives AdamW(2e-5) means that rate for the encoder, so it is only ever lowered.
            steps = (0, *(2**power for power in range(20)))
            peak = (
                max(float(rate(step)) for step in steps) if callable(rate) else float(optimizer.learning_rate)
            )
            factor = encoder.learning_rate / max(peak, encoder.learning_rate)
        else:
            factor = encoder.learning_rate / rate
        scale_rate(optimizer, encoder.variables, factor)
    if callable(rate) or (settings.schedule == "constant" and not settings.warmup):
        return optimizer, []
    return optimizer, [RateSchedule(settings.schedule, settings.warmup)]

"""Calls a network's builder, and checks what a user's builder gives before any training."""

import inspect
import re
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kerasenti import networks
from kerasenti.backend import explicit_masks, keras
from kerasenti.networks.blocks import inputs_of_length
from kerasenti.settings.keras_objects import Blueprint
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.training.job import Job
from kerasenti.training.neural import chosen_settings
from kerasenti.training.probing import Probe

_ON_BERT = "A builder on BERT starts from encoder.output, and returns keras.Model(encoder.inputs, ...)."


@dataclass(frozen=True)
class Built:
    """An untrained network.

    Attributes:
        network: A Functional model.
        base: The embedding or the encoder that its builder was given.
        fixed_length: The length to which every row must be cut and padded, if there is one.
    """

    network: keras.Model
    base: Any
    fixed_length: int | None = None


def build(
    job: Job[Any], make_base: Callable[[int | None], Any], lengths: Sequence[int], ids: int = 0
) -> Built:
    """The job's network, for rows of any length if it can score them without regard to padding.

    Args:
        job: Has the builder and its settings.
        make_base: Makes the embedding or the encoder, for rows of a given length or of any.
        lengths: The fixed lengths to try, in order, if the network needs one.
        ids: The number of token ids, if the network reads ids and not vectors.
    """
    name, builder = job.model.name, job.model.builder
    assert builder is not None
    if is_built_in(job):  # Our tests show that these ignore padding.
        return _call(job, make_base(None), None)
    keras.utils.set_random_seed(job.settings.seed)  # A user's layer may draw from Keras's global generator.

    reason, built = "", None
    if "length" not in inspect.signature(builder).parameters:
        try:
            built = _call(job, make_base(None), None)
        except BuilderError:
            reason = "cannot be built for rows of any length"
    if built and (own_length := built.network.inputs[0].shape[1]):
        if "max_length" in chosen_settings(job) and own_length != lengths[0]:
            raise KerasentiError(
                f"The setting max_length has no effect, because {name} fixes its input's length at "
                f"{own_length}. Give the builder a parameter called length, and use that."
            )
        lengths = [own_length]
    elif built:
        reason = Probe(built.network, name, ids).need_for_fixed_length()
        if not reason:
            return built

    errors = []
    for length in lengths:
        try:
            built = _call(job, make_base(length), length)
            _try_length(job, built.network, ids, length)
        except BuilderError as error:
            errors.append(error)
            continue
        if reason:
            progress.say(
                f"The network {name} {reason}, so every review is cut or padded to {length} tokens. "
                "The setting max_length changes that."
            )
        return Built(built.network, built.base, length)
    raise errors[0]


def is_built_in(job: Job[Any]) -> bool:
    return job.model.builder in networks.builders().values()


class BuilderError(KerasentiError):
    """A builder, or the network that it built, raised an exception."""


def _call(job: Job[Any], base: Any, length: int | None) -> Built:
    builder: Any = job.model.builder
    keywords = {
        name: value.make() if isinstance(value, Blueprint) else value
        for name, value in job.builder_keywords.items()
    }
    if "length" in inspect.signature(builder).parameters:
        keywords["length"] = length
    if job.train.targets.ndim == 2:
        builder = networks.dimension_aware
        keywords |= {"dimensions": job.train.targets.shape[1], "kind": job.model.name.removeprefix("bert-")}
    try:
        with explicit_masks(), inputs_of_length(length):
            network = builder(base, len(job.classes.values), **keywords)
            if isinstance(network, keras.Sequential):
                network = _as_functional(network)
    except KerasentiError:
        raise
    except Exception as error:
        hint = f" {_ON_BERT}" if job.model.family == "bert" else ""
        raise BuilderError(
            f"The builder {job.model.name} failed{_place(error, builder)}. {_brief(error)}{hint}"
        ) from error
    _check_form(job, network)
    return Built(network, base)


def _try_length(job: Job[Any], network: keras.Model, ids: int, length: int) -> None:
    try:
        Probe(network, job.model.name, ids).check_probabilities(length)
    except KerasentiError:
        raise
    except Exception as error:
        raise BuilderError(
            f"The network {job.model.name} cannot score rows of {length} tokens. If they are too short for "
            f"it, raise max_length. {_brief(error)}"
        ) from error


def _as_functional(sequential: keras.Sequential) -> keras.Model:
    if sequential.built:
        token_ids, x = sequential.inputs[0], sequential.outputs[0]
    else:
        x = token_ids = networks.word_inputs()[0]
        for layer in sequential.layers:
            x = layer(x)
    network = keras.Model(token_ids, x, name=sequential.name)
    if sequential.compiled:
        network.compile(**sequential._compile_config.config)
    return network


def _check_form(job: Job[Any], network: Any) -> None:
    name, classes = job.model.name, len(job.classes.values)
    if not isinstance(network, keras.Model) or not getattr(network, "inputs", None):
        raise KerasentiError(
            f"{name} must return a Functional or Sequential model, as in keras.Model([token_ids, mask], "
            f"probabilities), with the inputs of kerasenti.networks.word_inputs(). It returned "
            f"{type(network).__name__}."
        )
    if type(network).train_step is not keras.Model.train_step:
        raise KerasentiError(
            f"The model of {name} has its own train_step, which would not be used. To train it, make "
            "arrays with kerasenti.TextEncoder and call its fit yourself."
        )
    if len(network.inputs) > 2 or isinstance(network.input, dict) or network.inputs[0].dtype == "bool":
        raise KerasentiError(
            f"The model of {name} must take [token_ids, mask], in that order, or token_ids alone."
        )
    if job.model.family == "bert" and [x.shape[2:] == () for x in network.inputs] != [False, True]:
        raise KerasentiError(f"The model of {name} has the wrong inputs. {_ON_BERT}")
    shape, widths = tuple(network.outputs[0].shape[1:]), (1, 2) if classes == 2 else (classes,)
    if len(network.outputs) != 1 or shape not in [(*job.train.targets.shape[1:], width) for width in widths]:
        raise KerasentiError(
            f"{name} must return a model whose one output is probabilities of shape (None, {classes}). "
            f"It has {', '.join(str(output.shape) for output in network.outputs)}. Pool over the words, and "
            "end with kerasenti.networks.classify(x, num_classes, dropout)."
        )


def _place(error: Exception, builder: Any) -> str:
    """The last line of the builder's own file that the error passed through."""
    file = getattr(getattr(builder, "__code__", None), "co_filename", None)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f" at line {lines[-1]} of {Path(file).name}" if file and lines else ""


def _brief(error: Exception) -> str:
    message = re.sub(r"\x1b\[\d+m", "", str(error)).partition("Arguments received by")[0]
    return f"{type(error).__name__}: {' '.join(message.split())[:400]}"

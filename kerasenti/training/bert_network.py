"""Trains a network over contextual BERT, of which only the top layers learn."""

from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.backend import explicit_masks, keras, seeded
from kerasenti.bert.encoder import load_blocks, stack
from kerasenti.bert.frozen_states import FrozenStates
from kerasenti.bert.hub import Pretrained
from kerasenti.networks import word_inputs
from kerasenti.runtime.batches import Sequences
from kerasenti.runtime.bert_predictor import BertPredictor
from kerasenti.settings.families import BertNetworkSettings
from kerasenti.settings.keras_objects import Blueprint
from kerasenti.training import builders, neural
from kerasenti.training.fitting.compiling import Encoder
from kerasenti.training.fitting.hardware import hardware_facts
from kerasenti.training.fitting.resume import resume_file
from kerasenti.training.job import Fit, Job
from kerasenti.training.keras_network import KerasNetwork
from kerasenti.training.lengths import fixed_lengths, training_limit

_BATCH_TOKENS = 4096
_SHORTEST = 3  # [CLS], one piece and [SEP].


def fit(job: Job[BertNetworkSettings]) -> Fit:
    job = job.hold_out(job.settings.validation)
    settings, pretrained = job.settings, Pretrained.find(job.settings.bert)
    frozen, tuned = pretrained.split_layers(settings.bert_layers, settings.tuned_layers)
    pieces = pretrained.pieces(settings.strip_html)
    limit, lengths_to_try = _limits(job, pretrained)
    precision = hardware_facts(settings.precision)["precision"]

    with seeded(settings.seed), closing(FrozenStates(pretrained, len(frozen), precision)) as states:
        encoder = stack(pretrained.config.hidden_size, load_blocks(pretrained, tuned), "bert_tuned")
        built = builders.build(job, lambda length: _of_length(encoder, length), lengths_to_try)
        facts: dict[str, Any] = {"max_length": built.fixed_length or limit}
        if built.fixed_length:
            facts["fixed_length"] = built.fixed_length
        ids = {name: pieces.encode(rows.texts, facts["max_length"]) for name, rows in job.parts.items()}
        states.prepare(list(chain.from_iterable(ids.values())))
        outcome = neural.fit_network(
            job,
            built.network,
            {
                name: replace(states.sequences(rows), fixed_length=built.fixed_length)
                for name, rows in ids.items()
            },
            encoder=Encoder(encoder.trainable_variables, settings.encoder_learning_rate),
            max_tokens=_BATCH_TOKENS,
            resume=_resume_file(job, pretrained, built.network),
        )
    top = neural.uncompiled(built.network)

    def whole() -> keras.Model:
        """Made only on demand: a study never needs the frozen layers once their states are cached."""
        with seeded(settings.seed), explicit_masks():
            token_ids, mask = word_inputs(built.fixed_length)
            outputs = top([states.encoder([token_ids, mask]), mask])
            return keras.Model([token_ids, mask], outputs, name="whole")

    facts |= outcome.facts
    network = KerasNetwork(whole, built.fixed_length, int8=settings.precision != "float32")
    predictor = BertPredictor(pieces, network, facts)
    return Fit(predictor, facts, outcome.history, outcome.tested)


def _limits(job: Job[BertNetworkSettings], pretrained: Pretrained) -> tuple[int, list[int]]:
    """The most pieces that are read of a review, and the lengths to try if the network needs a fixed one."""
    setting, longest = job.settings.max_length, pretrained.max_length
    lengths = Sequences.of(
        pretrained.pieces(job.settings.strip_html).encode(job.train.texts, longest)
    ).lengths
    wanted = longest if setting in ("auto", "max") else training_limit(setting, lengths)
    # The default is BERT's own limit, and padding every review to that would waste most of the time.
    fixed = fixed_lengths(
        setting if "max_length" in neural.chosen_settings(job) else "auto", lengths, longest
    )
    return int(np.clip(wanted, _SHORTEST, longest)), [max(length, _SHORTEST) for length in fixed]


def _of_length(encoder: keras.Model, length: int | None) -> keras.Model:
    if length is None:
        return encoder
    inputs = [keras.Input((length, *x.shape[2:]), dtype=x.dtype, name=x.name) for x in encoder.inputs]
    return keras.Model(inputs, encoder(inputs), name=encoder.name)


def _resume_file(job: Job[BertNetworkSettings], pretrained: Pretrained, network: keras.Model) -> Path:
    """A builder is known by its code and its weights' shapes, since it may be edited between two runs."""
    rows = [(part.texts, part.targets.tolist(), job.weights(part).tolist()) for part in job.parts.values()]
    design = job.model.name, Blueprint.of(job.model.builder), [weight.shape for weight in network.weights]
    return resume_file(design, dict(job.values), pretrained.fingerprint, rows)

"""Networks over contextual BERT, of which only the top layers are trained."""

from contextlib import closing
from itertools import chain

import numpy as np

from kerasenti.backend import explicit_masks, keras
from kerasenti.bert.encoder import load_blocks, stack
from kerasenti.bert.frozen_states import FrozenStates
from kerasenti.bert.hub import Pretrained
from kerasenti.networks import word_inputs
from kerasenti.networks.inference import Forward, probabilities
from kerasenti.runtime.batches import Sequences
from kerasenti.runtime.bert_predictor import BertPredictor
from kerasenti.settings.families import BertNetworkSettings
from kerasenti.training import neural
from kerasenti.training.classification import Classification
from kerasenti.training.epochs import resume_file, run_epochs, warm_up_and_decay
from kerasenti.training.job import Fit, Job
from kerasenti.training.keras_network import KerasNetwork

_BATCH_TOKENS = 4096


def fit(job: Job[BertNetworkSettings]) -> Fit:
    settings = job.settings
    job = job.hold_out(settings.validation)
    pretrained = Pretrained.find(settings.bert)
    frozen, tuned = pretrained.split_layers(settings.bert_layers, settings.tuned_layers)
    pieces = pretrained.pieces(settings.strip_html)
    lengths = Sequences.of(pieces.encode(job.train.texts, pretrained.max_length)).lengths
    wanted = pretrained.max_length if settings.max_length == "max" else settings.max_length
    limit = int(np.clip(neural.token_limit(wanted, lengths), 3, pretrained.max_length))
    ids = {name: pieces.encode(rows.texts, limit) for name, rows in job.parts.items()}

    keras.utils.set_random_seed(settings.seed)
    encoder = stack(pretrained.config.hidden_size, load_blocks(pretrained, tuned), "bert_tuned")
    top = neural.build(job, encoder)
    in_encoder = set(map(id, encoder.trainable_variables))
    slower = settings.encoder_learning_rate / settings.learning_rate
    parts = [(rows.texts, rows.targets.tolist()) for rows in job.parts.values()]

    with closing(FrozenStates(pretrained, len(frozen))) as states:

        def whole() -> keras.Model:
            token_ids, mask = inputs = word_inputs()
            with explicit_masks():
                return keras.Model(list(inputs), top([states.encoder([token_ids, mask]), mask]), name="whole")

        states.prepare(list(chain.from_iterable(ids.values())))
        data, forward = {name: states.sequences(rows) for name, rows in ids.items()}, Forward(top)
        history = run_epochs(
            top,
            Classification(forward, neural.examples(job, data), settings.batch_size, _BATCH_TOKENS),
            vars(settings),
            schedule=warm_up_and_decay(settings.warmup),
            scales=[slower if id(variable) in in_encoder else 1.0 for variable in top.trainable_variables],
            max_tokens=_BATCH_TOKENS,
            resume=resume_file(job.model.name, job.values, pretrained.fingerprint, parts),
        )
        tested = probabilities(forward, data["test"], _BATCH_TOKENS) if job.test else None
    facts = {"max_length": limit}
    return Fit(BertPredictor(pieces, KerasNetwork(whole), facts), facts, history, tested)

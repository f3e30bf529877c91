"""Networks over contextual BERT, of which only the top layers are trained."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.backend import explicit_masks, keras
from kerasenti.bert.encoder import load_blocks, stack
from kerasenti.bert.frozen_states import FrozenStates
from kerasenti.bert.hub import Pretrained
from kerasenti.networks import word_inputs
from kerasenti.networks.inference import probabilities
from kerasenti.runtime.batches import Sequences
from kerasenti.settings import Settings
from kerasenti.text import Tokenizer
from kerasenti.text.pieces import Pieces, kept, word_owners
from kerasenti.training import neural
from kerasenti.training.classification import Classification
from kerasenti.training.epochs import resume_file, run_epochs, warm_up_and_decay
from kerasenti.training.job import Fitted, Job
from kerasenti.training.steps import Forward

_BATCH_TOKENS = 4096
_TOKENIZER = "tokenizer.json"


class BertNetwork(Fitted):
    """The network is given as a function: a study never needs the frozen layers once they are cached."""

    def __init__(
        self, pieces: Pieces, network: Callable[[], keras.Model], settings: Settings, facts: dict[str, int]
    ) -> None:
        self.pieces, self._network, self.facts = pieces, cache(network), facts
        self.tokenizer, self.lexicon = Tokenizer(strip_html=settings["strip_html"]), {}

    @property
    def network(self) -> keras.Model:
        return self._network()

    @classmethod
    def fit(cls, job: Job) -> Self:
        settings = job.settings
        job = job.hold_out(settings["validation"])
        pretrained = Pretrained.find(settings["bert"])
        frozen, tuned = pretrained.split_layers(settings["bert_layers"], settings["tuned_layers"])
        pieces = pretrained.pieces(settings["strip_html"])
        lengths = Sequences.of(pieces.encode(job.train.texts, pretrained.max_length)).lengths
        wanted = pretrained.max_length if settings["max_length"] == "max" else settings["max_length"]
        limit = int(np.clip(neural.token_limit(wanted, lengths), 3, pretrained.max_length))
        ids = {name: pieces.encode(rows.texts, limit) for name, rows in job.parts.items()}

        keras.utils.set_random_seed(settings["seed"])
        encoder = stack(pretrained.config.hidden_size, load_blocks(pretrained, tuned), "bert_tuned")
        options = {"dimensions": job.train.targets.shape[1]} if job.train.targets.ndim == 2 else {}
        top = neural.build(job, encoder, **options)
        in_encoder = set(map(id, encoder.trainable_variables))
        slower = settings["encoder_learning_rate"] / settings["learning_rate"]
        parts = [(rows.texts, rows.targets.tolist()) for rows in job.parts.values()]

        with closing(FrozenStates(pretrained, len(frozen))) as states:

            def whole() -> keras.Model:
                token_ids, mask = inputs = word_inputs()
                with explicit_masks():
                    return keras.Model(
                        list(inputs), top([states.encoder([token_ids, mask]), mask]), name="whole"
                    )

            model = cls(pieces, whole, settings, {"max_length": limit})
            states.prepare(list(chain.from_iterable(ids.values())))
            data, forward = {name: states.sequences(rows) for name, rows in ids.items()}, Forward(top)
            model.history = run_epochs(
                top,
                Classification(forward, neural.examples(job, data), settings["batch_size"], _BATCH_TOKENS),
                settings,
                schedule=warm_up_and_decay(settings["warmup"]),
                scales=[
                    slower if id(variable) in in_encoder else 1.0 for variable in top.trainable_variables
                ],
                max_tokens=_BATCH_TOKENS,
                resume=resume_file(job.model, settings, pretrained.fingerprint, parts),
            )
            if job.test:
                model.tested = probabilities(forward, data["test"], _BATCH_TOKENS)
        return model

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        data = Sequences.of(self.pieces.encode(texts, self.facts["max_length"]))
        return probabilities(self._forward, data, _BATCH_TOKENS)

    def attention(self, text: str) -> np.ndarray | None:
        """A word has the attention of the word pieces that start in it."""
        words = self.tokenizer.cut(text)
        encoding = self.pieces.tokenizer.encode("".join(words))
        seen = kept(len(encoding), self.facts["max_length"])
        frozen, top = (layer for layer in self.network.layers if isinstance(layer, keras.Model))
        ids, mask = Sequences.of([np.array(encoding.ids)[seen]]).pad(np.array([0]))
        weights = neural.step_attention(top, np.asarray(frozen([ids, mask]))[0])
        if weights is None:
            return None
        owners = word_owners(words, encoding.offsets)[seen[1:-1]]
        return np.bincount(owners, weights[1:-1], minlength=len(words))

    def save(self, folder: Path) -> None:
        (folder / _TOKENIZER).write_text(self.pieces.serialised, encoding="utf-8")
        self.network.save(folder / neural.NETWORK)

    @classmethod
    def load(cls, folder: Path, settings: Settings, facts: dict[str, int]) -> Self:
        pieces = Pieces((folder / _TOKENIZER).read_text(encoding="utf-8"), settings["strip_html"])
        network = neural.load_network(folder)
        return cls(pieces, lambda: network, settings, facts)

    @cached_property
    def _forward(self) -> Forward:
        return Forward(self.network)

"""The training of sentiment BERT (Bert-BiGRU-Softmax, eqs. 4-5)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops, seeded
from kerasenti.bert.hub import Pretrained
from kerasenti.bert.masked_model import MaskedModel
from kerasenti.bert.masking import NEUTRAL, Masker, mark_words
from kerasenti.datasets import splits
from kerasenti.layers.fast import accelerated
from kerasenti.networks.inference import Forward
from kerasenti.runtime.batches import Sequences
from kerasenti.settings.pretraining import PretrainSettings
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon, Tokenizer
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.fitting.callbacks import History
from kerasenti.training.fitting.feeding import Batch, Batches
from kerasenti.training.fitting.hardware import hardware_facts
from kerasenti.training.fitting.optimizers import make_optimizer, scale_rate
from kerasenti.training.fitting.resume import resume_file
from kerasenti.training.fitting.run import run_fit
from kerasenti.training.fitting.schedules import RateSchedule
from kerasenti.training.fitting.tracing import TracedOnce

_BATCH_TOKENS = 4096
_HELD_OUT_SHARE, _HELD_OUT_ROWS = 0.05, 500
_NEW_HEAD_RATE = 1e-3


class _MaskedWords:
    """Makes batches, and scores held-out rows. Only training rows are masked afresh at each use."""

    def __init__(
        self,
        network: keras.Model,
        masker: Masker,
        rows: list[np.ndarray],
        held: list[np.ndarray],
        settings: PretrainSettings,
    ) -> None:
        self._masker, self._rows, self._settings = masker, rows, settings
        self._held, self._forward = sorted(held, key=len), Forward(network)

    def batch(self, rows: np.ndarray, rng: np.random.Generator) -> Batch:
        """The inputs, and the weight of each hidden piece's two losses."""
        inputs, real = self._masked([self._rows[row] for row in rows], rng)
        word = real * np.where(inputs[2][..., 2] == NEUTRAL, 1, self._settings.lexicon_weight)
        weights = np.stack([word / word.sum(), real / real.sum() * self._settings.sentiment_weight], axis=-1)
        return tuple(inputs), weights.astype(np.float32)

    def evaluate(self) -> dict[str, float]:
        """Plain means over the held-out rows' hidden pieces, whatever the training weights."""
        rng, losses, polar = np.random.default_rng(0), [], []
        for start in range(0, len(self._held), 16):
            inputs, real = self._masked(self._held[start : start + 16], rng)
            losses.append(self._forward(inputs)[real])
            polar.append(inputs[2][..., 2][real] != NEUTRAL)
        (word, sentiment), in_lexicon = np.concatenate(losses).T, np.concatenate(polar)
        lexical = {"held_out_lexicon_word_loss": float(word[in_lexicon].mean())} if in_lexicon.any() else {}
        return {
            "held_out_masked_loss": float(word.mean()),
            **lexical,
            "held_out_sentiment_loss": float(sentiment.mean()),
        }

    def _masked(
        self, rows: Sequence[np.ndarray], rng: np.random.Generator
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """The network's inputs, and which of the answers are not padding."""
        seen, answers = [], []
        for marked in rows:
            ids, hidden = self._masker(marked, rng)
            seen.append(ids)
            answers.append(np.column_stack([np.flatnonzero(hidden), marked[hidden, :2]]))
        every = np.arange(len(rows))
        padded, real = Sequences.of(answers).pad(every, not ON_TENSORFLOW)
        real[len(rows) :] = False
        return [*Sequences.of(seen).pad(every, not ON_TENSORFLOW), padded], real


def train(
    texts: Sequence[str], tokenizer: Tokenizer, lexicon: Lexicon, settings: PretrainSettings, folder: Path
) -> History:
    """Train, write the model into `folder`, and return the losses. Epoch 0 is the model as it came."""
    pretrained = Pretrained.find(settings.bert)
    pieces, limit = pretrained.pieces(), min(max(settings.max_length, 3), pretrained.max_length)
    share = min(_HELD_OUT_SHARE, _HELD_OUT_ROWS / len(texts))
    parts = splits.holdout([0] * len(texts), repeat_groups(texts), share, settings.seed)
    rows, held = (
        mark_words([texts[row] for row in part], pieces, tokenizer, lexicon, limit) for part in parts
    )
    if not rows or not held:
        raise KerasentiError("Pretraining needs at least two distinct texts. Give more.")
    masker = Masker(
        pretrained.tokenizer.mask_token_id,
        pretrained.config.vocab_size,
        settings.mask_rate,
        settings.lexicon_mask_rate,
    )
    with seeded(settings.seed):
        model = MaskedModel(pretrained, pretrained.split_layers("all", settings.tuned_layers)[1])
        trainer = _compiled(model, settings)
        masked = _MaskedWords(trainer, masker, rows, held, settings)
        before = {"epoch": 0, **masked.evaluate()}
        progress.say_scores(before)
        history = run_fit(
            trainer,
            Batches(
                Sequences.of(rows).lengths, masked.batch, settings.batch_size, _BATCH_TOKENS, settings.seed
            ),
            settings.epochs,
            callbacks=[RateSchedule("linear", settings.warmup)],
            more_scores=masked.evaluate,
            resume=resume_file(vars(settings), pretrained.fingerprint, texts, lexicon),
        )
    model.save(folder)
    return [before, *history]


def _compiled(model: MaskedModel, settings: PretrainSettings) -> keras.Model:
    fast = accelerated(model.network, hardware_facts(settings.precision)["precision"])
    trainer = TracedOnce(tuple(fast.inputs), fast.outputs[0])
    optimizer = make_optimizer("adam", float(settings.learning_rate))
    scale_rate(optimizer, model.head.sentiment.trainable_variables, _NEW_HEAD_RATE / settings.learning_rate)
    trainer.compile(optimizer, _weighted_sum, jit_compile=not ON_TENSORFLOW)
    return trainer


def _weighted_sum(weights: Tensor, losses: Tensor) -> Tensor:
    """The network's outputs are already losses, so Keras's targets are used for their weights."""
    return ops.sum(weights * losses)

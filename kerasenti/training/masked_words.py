"""The training of sentiment BERT (Bert-BiGRU-Softmax, eqs. 4-5)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kerasenti.backend import ON_TENSORFLOW, Tensor, keras, ops
from kerasenti.bert.hub import Pretrained
from kerasenti.bert.masked_model import MaskedModel
from kerasenti.bert.masking import NEUTRAL, Masker, mark_words
from kerasenti.datasets import splits
from kerasenti.runtime.batches import Sequences
from kerasenti.settings import Settings
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon, Tokenizer
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.epochs import History, Objective, resume_file, run_epochs, warm_up_and_decay
from kerasenti.training.steps import Forward

_BATCH_TOKENS = 4096
_HELD_OUT_SHARE, _HELD_OUT_ROWS = 0.05, 500
_NEW_HEAD_RATE = 1e-3


class _MaskedWords(Objective):
    """The weighted sum of both losses.

    Training rows are masked afresh at each use, and held-out rows once.
    """

    step_targets = 1

    def __init__(
        self,
        model: MaskedModel,
        masker: Masker,
        rows: list[np.ndarray],
        held: list[np.ndarray],
        settings: Settings,
    ) -> None:
        self.lengths = Sequences.of(rows).lengths
        self._masker, self._rows, self._settings = masker, rows, settings
        self._held, self._forward = sorted(held, key=len), Forward(model.network)

    @staticmethod
    def loss(outputs: Tensor, *targets: Tensor) -> Tensor:
        return ops.sum(outputs * targets[0])

    def batch(self, rows: np.ndarray, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
        inputs, real = self._masked([self._rows[row] for row in rows], rng)
        word = real * np.where(inputs[2][..., 2] == NEUTRAL, 1, self._settings["lexicon_weight"])
        weights = np.stack(
            [word / word.sum(), real / real.sum() * self._settings["sentiment_weight"]], axis=-1
        )
        return inputs, [weights.astype(np.float32)]

    def tally(self, rows: np.ndarray, loss: float, outputs: Tensor) -> dict[str, float]:
        return {"train_loss": loss * len(rows) / len(self._rows)}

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
    texts: Sequence[str], tokenizer: Tokenizer, lexicon: Lexicon, settings: Settings, folder: Path
) -> History:
    """Train, write the model into `folder`, and return the losses. Epoch 0 is the model as it came."""
    pretrained = Pretrained.find(settings["bert"])
    pieces, limit = pretrained.pieces(), min(max(settings["max_length"], 3), pretrained.max_length)
    share = min(_HELD_OUT_SHARE, _HELD_OUT_ROWS / len(texts))
    parts = splits.holdout([0] * len(texts), repeat_groups(texts), share, settings["seed"])
    rows, held = (
        mark_words([texts[row] for row in part], pieces, tokenizer, lexicon, limit) for part in parts
    )
    if not rows or not held:
        raise KerasentiError("Pretraining needs at least two distinct texts. Give more.")
    keras.utils.set_random_seed(settings["seed"])
    model = MaskedModel(pretrained, pretrained.split_layers("all", settings["tuned_layers"])[1])
    masker = Masker(
        pretrained.tokenizer.mask_token_id,
        pretrained.config.vocab_size,
        settings["mask_rate"],
        settings["lexicon_mask_rate"],
    )
    objective = _MaskedWords(model, masker, rows, held, settings)
    before = {"epoch": 0, **objective.evaluate()}
    progress.say_scores(before)
    new = set(map(id, model.head.sentiment.trainable_variables))
    history = run_epochs(
        model.network,
        objective,
        settings,
        schedule=warm_up_and_decay(settings["warmup"]),
        scales=[
            _NEW_HEAD_RATE / settings["learning_rate"] if id(v) in new else 1.0
            for v in model.network.trainable_variables
        ],
        max_tokens=_BATCH_TOKENS,
        resume=resume_file(settings, pretrained.fingerprint, texts, lexicon),
    )
    model.save(folder)
    return [before, *history]

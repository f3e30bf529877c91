"""The network of `general`, and its training. It is in PyTorch, whose bfloat16 LSTM is quick on one core."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from kerasenti.general.examples import Example
from kerasenti.general.written import CLASSES
from kerasenti.runtime.batches import Sequences, like_length
from kerasenti.support import progress
from kerasenti.text.pieces import kept

# P(label | true class), with a row for each true class. Labels that come from stars are sometimes wrong, and
# a corpus with no neutral class gives a neutral text a polar label.
_LABEL_NOISE = [[0.98, 0.005, 0.015], [0.01, 0.98, 0.01], [0.015, 0.005, 0.98]]
_POLAR_LABEL_NOISE = [[0.98, 0.0, 0.02], [0.2, 0.0, 0.2], [0.02, 0.0, 0.98]]
_WARMUP = 0.03
_WORD_DROPOUT = 0.03
# On other CPUs bfloat16 is emulated, and far slower than float32.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
PRECISION = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32


class Network(nn.Module):
    """Word vectors, a BiLSTM, attention and max pooling, and a softmax.

    A word's vector is a projection of its frozen pretrained vector, plus a vector of its own that starts at
    zero. The projection is shared, so what common words teach also reaches the rare ones.
    """

    def __init__(self, pretrained: np.ndarray, embedding_dim: int, units: int, dropout: float) -> None:
        super().__init__()
        self.pretrained = torch.tensor(pretrained, dtype=PRECISION)
        self.projection = nn.Linear(pretrained.shape[1], embedding_dim, bias=False)
        self.own_vectors = nn.Embedding(len(pretrained), embedding_dim, sparse=True)
        nn.init.zeros_(self.own_vectors.weight)
        self.lstm = nn.LSTM(embedding_dim, units, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(2 * units, 1, bias=False)
        self.output = nn.Linear(4 * units, len(CLASSES))
        self.dropout = dropout

    def embed(self, token_ids: torch.Tensor) -> torch.Tensor:
        distinct, places = token_ids.unique(return_inverse=True)
        own = self.own_vectors(distinct)
        if self.training:  # Some words must manage on their pretrained vectors, as rare words do.
            own = own * (torch.rand(len(distinct), 1) > self.dropout)
        return nn.functional.embedding(places, self.projection(self.pretrained[distinct]) + own)

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states, _ = self.lstm(vectors)  # (reviews, words, 2 * units)
        padding = torch.where(mask, 0.0, -1e4).to(states.dtype)[..., None]
        attention = (self.attention(states) + padding).softmax(dim=1)
        pooled = torch.cat([(attention * states).sum(dim=1), (states + padding).max(dim=1).values], dim=1)
        return self.output(nn.functional.dropout(pooled, self.dropout, self.training)).float()

    def word_table(self) -> np.ndarray:
        """Every word's vector. Prediction needs only this table, and not the pretrained vectors."""
        return (self.projection(self.pretrained.float()) + self.own_vectors.weight).detach().numpy()


def fit_network(
    examples: Sequence[Example],
    token_ids: Sequence[np.ndarray],
    pretrained: np.ndarray,
    settings: Mapping[str, Any],
    seed: int,
) -> tuple[Network, list[dict[str, float]]]:
    """The trained network, and a record of each epoch."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Network(pretrained, settings["embedding_dim"], settings["units"], settings["dropout"])
    sequences = Sequences.of([ids[kept(len(ids), settings["max_length"])] for ids in token_ids])
    noise = np.array([_LABEL_NOISE, _POLAR_LABEL_NOISE], np.float32)
    likelihoods = np.array(
        [noise[int(each.may_be_neutral), :, CLASSES.index(each.label)] for each in examples]
    )
    epochs = _draw_epochs(examples, sequences, settings, rng)

    shared = [weights for name, weights in network.named_parameters() if not name.startswith("own_vectors")]
    optimizers = [
        torch.optim.AdamW(shared, settings["learning_rate"], weight_decay=0.05, fused=True),
        torch.optim.SparseAdam(network.own_vectors.parameters(), settings["own_vector_learning_rate"]),
    ]
    steps = sum(map(len, epochs))

    def rate(step: int) -> float:
        return min((step + 1) / (_WARMUP * steps), 1 - step / steps)

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimizer, rate) for optimizer in optimizers]
    history = []
    with progress.bar("Training the network", steps) as advance:
        for batches in epochs:
            losses, started = [], time.process_time()
            for rows in batches:
                ids, mask = map(torch.from_numpy, sequences.pad(rows))
                truth = torch.from_numpy(likelihoods[rows])
                losses.append(_add_gradients(network, ids, mask, truth, settings["adversarial"]))
                nn.utils.clip_grad_norm_(shared, 1.0)
                for optimizer, schedule in zip(optimizers, schedules, strict=True):
                    optimizer.step()
                    optimizer.zero_grad()
                    schedule.step()
                advance(1)
            history.append({"loss": float(np.mean(losses)), "seconds": time.process_time() - started})
            progress.say_scores(history[-1])
    return network.eval(), history


def _draw_epochs(
    examples: Sequence[Example], sequences: Sequences, settings: Mapping[str, Any], rng: np.random.Generator
) -> list[list[np.ndarray]]:
    """Each epoch's batches of row numbers. A row with 0.5 draws is in every second epoch."""
    draws, phase = np.array([each.draws for each in examples]), rng.random(len(examples))
    epochs = []
    for epoch in range(settings["epochs"]):
        counts = np.floor(phase + (epoch + 1) * draws) - np.floor(phase + epoch * draws)
        rows = np.repeat(np.arange(len(examples)), counts.astype(int))
        epochs.append(
            [rows[batch] for batch in like_length(sequences.lengths[rows], settings["batch_size"], rng)]
        )
    return epochs


def _add_gradients(
    network: Network, token_ids: torch.Tensor, mask: torch.Tensor, likelihoods: torch.Tensor, epsilon: float
) -> float:
    """Backpropagate one batch, and return its loss.

    With `epsilon`, the batch is learned a second time, with each review's vectors moved by that share of
    their norm in the direction that raises the loss most (adversarial training: Miyato et al., 2017).
    """
    with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
        vectors = network.embed(token_ids)
    words_kept = mask & (torch.rand(mask.shape) > _WORD_DROPOUT)
    features_kept = nn.functional.dropout(torch.ones(len(mask), 1, vectors.shape[2]), network.dropout)
    kept_share = words_kept[..., None] * features_kept
    vectors = vectors * kept_share

    inputs = vectors.detach().requires_grad_()
    loss = _loss(network, inputs, mask, likelihoods)
    loss.backward()
    if epsilon:
        direction = nn.functional.normalize(inputs.grad * kept_share, dim=(1, 2))
        size = epsilon * torch.linalg.vector_norm(inputs.detach(), dim=(1, 2), keepdim=True)
        _loss(network, inputs + size * direction, mask, likelihoods).backward()
    vectors.backward(inputs.grad)
    return loss.item()


def _loss(
    network: Network, vectors: torch.Tensor, mask: torch.Tensor, likelihoods: torch.Tensor
) -> torch.Tensor:
    """The negative log likelihood of one batch's labels, each of which may be wrong."""
    with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
        logits = network(vectors.to(PRECISION), mask)
    return -(logits.softmax(dim=1) * likelihoods).sum(dim=1).log().mean()

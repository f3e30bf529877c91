"""SLCABG and BiLSTM-CNN in stock PyTorch layers, with the same sizes as kerasenti's.

The recurrent layers read the padding. Packing the batch would be exact, but it is slower on a CPU, and
batches of like length have little padding.
"""

import torch
from torch import Tensor, nn

WIDTHS, FILTERS = (3, 4, 5), 128
FEATURES = len(WIDTHS) * FILTERS


class Convolutions(nn.Module):
    """From `(reviews, steps, features)` to `(reviews, 384, steps)`."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(features, FILTERS, width, padding=width // 2) for width in WIDTHS
        )

    def forward(self, x: Tensor) -> Tensor:
        steps, x = x.shape[1], x.transpose(1, 2).contiguous()
        return torch.cat([convolution(x)[..., :steps] for convolution in self.convolutions], dim=1).relu()


class Attention(nn.Module):
    """The weighted sum of a sequence's steps."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(features, 128), nn.Tanh(), nn.Linear(128, 1, bias=False))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        weights = self.score(x).masked_fill(~mask[..., None], -1e9).softmax(dim=1)
        return (weights * x).sum(dim=1)


class Slcabg(nn.Module):
    """Frozen vectors, which already include the lexicon's weights, and `window` pooling."""

    def __init__(self, vectors: Tensor, dropout: float = 0.4) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=True)
        self.features = nn.Sequential(
            Convolutions(vectors.shape[1]), nn.MaxPool1d(3, stride=1, padding=1), nn.Dropout1d(dropout)
        )
        self.bigru = nn.GRU(FEATURES, 64, batch_first=True, bidirectional=True)
        self.attention = Attention(128)
        self.classify = nn.Sequential(nn.Dropout(dropout), nn.Linear(128, 1))

    def forward(self, token_ids: Tensor) -> Tensor:
        states, _ = self.bigru(self.features(self.embedding(token_ids)).transpose(1, 2))
        return self.classify(self.attention(states, token_ids > 0)).squeeze(1)


class BiLstmCnn(nn.Module):
    """Its word vectors are trained."""

    def __init__(self, vectors: Tensor, dropout: float = 0.5) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=False)
        self.bilstm = nn.LSTM(vectors.shape[1], 128, batch_first=True, bidirectional=True)
        self.convolutions = Convolutions(256)
        self.classify = nn.Sequential(
            nn.Linear(FEATURES, 128), nn.ReLU(), nn.Dropout(dropout), nn.Linear(128, 1)
        )

    def forward(self, token_ids: Tensor) -> Tensor:
        states, _ = self.bilstm(self.embedding(token_ids))
        return self.classify(self.convolutions(states).max(dim=2).values).squeeze(1)

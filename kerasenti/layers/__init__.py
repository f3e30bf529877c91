"""Custom layers. Importing this package registers them for `keras.saving.load_model`.

Masks are passed explicitly: true at words, false at the padding that follows them.
"""

from kerasenti.layers.attention import AttentionPooling
from kerasenti.layers.convolution import ParallelConvolution
from kerasenti.layers.embedding import DistinctWords, WordEmbedding
from kerasenti.layers.pooling import KMaxPooling
from kerasenti.layers.recurrent import GRU, LSTM, SimpleRNN
from kerasenti.layers.transformer import BertEmbedding, TransformerBlock

__all__ = [
    "GRU",
    "LSTM",
    "AttentionPooling",
    "BertEmbedding",
    "DistinctWords",
    "KMaxPooling",
    "ParallelConvolution",
    "SimpleRNN",
    "TransformerBlock",
    "WordEmbedding",
]

"""The papers' layers, in plain Keras. Importing this package registers them for `keras.saving.load_model`.

Masks are passed explicitly: true at words, false at the padding that follows them.
`kerasenti.layers.fast` has a tuned twin of each layer, which training uses.
"""

from kerasenti.layers.attention import AttentionPooling
from kerasenti.layers.convolution import ParallelConvolution
from kerasenti.layers.embedding import WordEmbedding
from kerasenti.layers.pooling import KMaxPooling
from kerasenti.layers.stored import GRU, LSTM, SimpleRNN
from kerasenti.layers.transformer import BertEmbedding, TransformerBlock

__all__ = [
    "GRU",
    "LSTM",
    "AttentionPooling",
    "BertEmbedding",
    "KMaxPooling",
    "ParallelConvolution",
    "SimpleRNN",
    "TransformerBlock",
    "WordEmbedding",
]

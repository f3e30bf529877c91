"""Functional builders. The model `cnn-attention` is built by `build_cnn_attention`, and so on.

A word network's builder takes `(embedding, num_classes, **settings)` and returns a model from
`[token_ids, padding_mask]` to probabilities. A BERT network's takes an encoder in place of the
embedding.
"""

from kerasenti.networks.bert_bigru import build_bert_bigru, build_bert_bilstm
from kerasenti.networks.bilstm_cnn import build_bilstm_cnn, build_lstm_cnn
from kerasenti.networks.blocks import attend, classify, convolve_words, recur, word_inputs
from kerasenti.networks.cnn import build_cnn, build_cnn_attention
from kerasenti.networks.recurrent import (
    build_bigru,
    build_bigru_attention,
    build_bilstm,
    build_gru,
    build_lstm,
    build_rnn,
)
from kerasenti.networks.slcabg import build_slcabg

__all__ = [
    "attend",
    "build_bert_bigru",
    "build_bert_bilstm",
    "build_bigru",
    "build_bigru_attention",
    "build_bilstm",
    "build_bilstm_cnn",
    "build_cnn",
    "build_cnn_attention",
    "build_gru",
    "build_lstm",
    "build_lstm_cnn",
    "build_rnn",
    "build_slcabg",
    "classify",
    "convolve_words",
    "recur",
    "word_inputs",
]

"""Prediction with Bert-BiGRU-Softmax in PyTorch `transformers`, in batches of like length."""

import time
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from baselines.pytorch_networks import Attention

BATCH_SIZE = 32


class BertBiGru(nn.Module):
    """The layers after BERT keep their random weights, which cost the same time as trained ones."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(name, add_pooling_layer=False)
        self.bigru = nn.GRU(self.bert.config.hidden_size, 128, batch_first=True, bidirectional=True)
        self.attention = Attention(256)
        self.classify = nn.Linear(256, 2)

    def forward(self, token_ids: Tensor, mask: Tensor) -> Tensor:
        states, _ = self.bigru(self.bert(token_ids, mask).last_hidden_state)
        return self.classify(self.attention(states, mask.bool())).softmax(dim=1)


def reviews_a_second(name: str, texts: Sequence[str]) -> float:
    """In CPU time, from texts to probabilities, once the model is loaded and has scored one review."""
    tokenizer, network = AutoTokenizer.from_pretrained(name), BertBiGru(name).eval()

    @torch.inference_mode()
    def predict(texts: Sequence[str]) -> np.ndarray:
        rows = tokenizer(list(texts), truncation=True)["input_ids"]
        order, scores = np.argsort([len(row) for row in rows]), np.empty((len(rows), 2))
        for chosen in np.split(order, range(BATCH_SIZE, len(order), BATCH_SIZE)):
            batch = tokenizer.pad({"input_ids": [rows[row] for row in chosen]}, return_tensors="pt")
            scores[chosen] = network(batch["input_ids"], batch["attention_mask"]).numpy()
        return scores

    predict(texts[:1])
    started = time.process_time()
    predict(texts)
    return len(texts) / (time.process_time() - started)

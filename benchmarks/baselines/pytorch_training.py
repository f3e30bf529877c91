"""Tuned PyTorch: batches of like length, padding per batch, and fused Adam."""

import time
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from baselines.pytorch_networks import BiLstmCnn, Slcabg

Batch = tuple[Tensor, Tensor]

NETWORKS = {"slcabg": Slcabg, "bilstm-cnn": BiLstmCnn}


def has_bfloat16() -> bool:
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name, False) for name in ("avx512_bf16", "amx_bf16"))


def padded(rows: Sequence[Sequence[int]], targets: np.ndarray, chosen: np.ndarray) -> Batch:
    token_ids = np.zeros((len(chosen), max(len(rows[row]) for row in chosen)), np.int64)
    for place, row in enumerate(chosen):
        token_ids[place, : len(rows[row])] = rows[row]
    return torch.from_numpy(token_ids), torch.from_numpy(targets[chosen]).float()


def fused_adam(network: nn.Module) -> torch.optim.Optimizer:
    return torch.optim.Adam([weight for weight in network.parameters() if weight.requires_grad], fused=True)


def train(
    network: nn.Module, optimizer: torch.optim.Optimizer, batches: Iterable[Batch], bfloat16: bool = False
) -> None:
    network.train()
    for token_ids, targets in batches:
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            loss = nn.functional.binary_cross_entropy_with_logits(network(token_ids), targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def cpu_seconds(
    model: str,
    table_shape: tuple[int, int],
    rows: Sequence[Sequence[int]],
    targets: np.ndarray,
    batches: Sequence[np.ndarray],
    warm_up: int,
    bfloat16: bool = False,
) -> float:
    """The time to train on these batches of row numbers, except the first `warm_up`."""
    torch.manual_seed(0)
    network = NETWORKS[model](torch.randn(table_shape) / 10)
    optimizer = fused_adam(network)
    train(network, optimizer, (padded(rows, targets, each) for each in batches[:warm_up]), bfloat16)
    started = time.process_time()
    train(network, optimizer, (padded(rows, targets, each) for each in batches[warm_up:]), bfloat16)
    return time.process_time() - started

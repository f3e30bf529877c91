import json
import os
import sys
import tempfile

import numpy as np
import pytest
import samples
from hypothesis import HealthCheck, settings
from safetensors.numpy import save_file

from kerasenti.cli import main

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Tests leave the user's cache alone.
_cache = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["KERASENTI_CACHE"] = _cache.name


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A three-layer BERT with random weights, in Hugging Face's layout and with the old gamma/beta names."""
    folder = tmp_path_factory.mktemp("tiny-bert")
    words = [
        *samples.THINGS,
        *samples.FILLERS,
        *(word for some in samples.OPINIONS.values() for word in some),
    ]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ",", *sorted(set("".join(words)))]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    width, inner, depth, positions = 16, 32, 3, 40
    config = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": depth,
        "num_attention_heads": 2,
        "max_position_embeddings": positions,
    }
    (folder / "config.json").write_text(json.dumps(config))
    rng, tensors = np.random.default_rng(0), {"cls.predictions.bias": np.zeros(len(vocabulary))}
    for name, rows in {"word": len(vocabulary), "position": positions, "token_type": 2}.items():
        spread = 1 if name == "word" else 0.1
        tensors[f"bert.embeddings.{name}_embeddings.weight"] = rng.normal(0, spread, (rows, width))
    dense = {"cls.predictions.transform.dense": (width, width)}
    norms = ["bert.embeddings.LayerNorm", "cls.predictions.transform.LayerNorm"]
    for layer in (f"bert.encoder.layer.{number}" for number in range(depth)):
        square = ["self.query", "self.key", "self.value", "output.dense"]
        dense |= {f"{layer}.attention.{name}": (width, width) for name in square}
        dense |= {f"{layer}.intermediate.dense": (inner, width), f"{layer}.output.dense": (width, inner)}
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    for name, shape in dense.items():
        tensors |= {f"{name}.weight": rng.normal(0, 0.1, shape), f"{name}.bias": rng.normal(0, 0.1, shape[0])}
    for name in norms:
        tensors |= {f"{name}.gamma": rng.normal(1, 0.1, width), f"{name}.beta": rng.normal(0, 0.1, width)}
    save_file(
        {name: value.astype("float32") for name, value in tensors.items()}, folder / "model.safetensors"
    )
    return str(folder)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KERASENTI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def command(monkeypatch, capfd):
    """Runs `kerasenti ARGUMENTS` in this process, and returns its status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kerasenti", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def in_process(monkeypatch):
    """Studies start no worker, which takes longer than their training."""
    from kerasenti.study.run import local
    from kerasenti.study.run.fold import run_task

    def run_here(waiting, rows, jobs):
        while waiting:
            task = waiting.popleft()
            yield task, run_task(task, rows)

    monkeypatch.setattr(local, "run_locally", run_here)

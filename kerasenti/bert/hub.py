"""Finds a pretrained BERT-family model, and reads its configuration and tokenizer."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.support import progress
from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.text.pieces import Pieces

WEIGHTS = "model.safetensors"
SEEN = "seen-texts.npy"
# Where a folder given as KERASENTI_MIRROR keeps models, by their Hugging Face names.
MIRRORED = "huggingface"
FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")

_WANTED = ["config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", WEIGHTS]


def _transformers() -> Any:
    # It otherwise reports that PyTorch is missing, which does not matter here.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    import transformers

    return transformers


@dataclass(frozen=True)
class Pretrained:
    """A folder in Hugging Face's layout."""

    folder: Path

    @classmethod
    def find(cls, name: str) -> "Pretrained":
        """A local folder, or a model in the mirror or on Hugging Face, which is downloaded only once."""
        if Path(name).is_dir():
            folder = Path(name)
        elif (mirror := os.environ.get("KERASENTI_MIRROR")) and _whole(
            mirrored := Path(mirror, MIRRORED, name).expanduser()
        ):
            folder = mirrored
        else:
            from huggingface_hub import snapshot_download, try_to_load_from_cache

            try:
                if isinstance(cached := try_to_load_from_cache(name, WEIGHTS), str) and _whole(
                    Path(cached).parent
                ):
                    return cls(Path(cached).parent)
                progress.say(f"Downloading {name} from Hugging Face.")
                folder = Path(snapshot_download(name, allow_patterns=_WANTED))
            except Exception as error:
                raise KerasentiError(
                    f"{name!r} is not a folder, and Hugging Face did not supply it ({type(error).__name__}). "
                    "Check the name and the network, set HF_ENDPOINT to a mirror, "
                    "or set bert to a local folder."
                ) from error
        if not _whole(folder):
            raise KerasentiError(
                f"{name} must hold config.json, {WEIGHTS} and a tokenizer. A pytorch_model.bin is not read, "
                "since it can run code: convert it to safetensors."
            )
        return cls(folder)

    @property
    def files(self) -> list[Path]:
        return sorted({file for pattern in _WANTED for file in self.folder.glob(pattern)})

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the weights, configuration or tokenizer do."""
        return digest(*map(file_digest, self.files))

    @property
    def seen(self) -> np.ndarray:
        """The `repeat_hashes` of the texts that `kerasenti pretrain` showed this model."""
        path = self.folder / SEEN
        return np.load(path, allow_pickle=False) if path.exists() else np.empty(0, np.uint64)

    @cached_property
    def config(self) -> Any:
        config = _transformers().AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
        if config.model_type not in FAMILIES or getattr(config, "hidden_act", "gelu") != "gelu":
            raise KerasentiError(
                f"{self.folder} holds a {config.model_type!r} model. "
                "Choose one with the gelu activation from: "
                f"{', '.join(FAMILIES)}."
            )
        return config

    @property
    def position_offset(self) -> int:
        return self.config.pad_token_id + 1 if "roberta" in self.config.model_type else 0

    @property
    def max_length(self) -> int:
        return self.config.max_position_embeddings - self.position_offset

    def split_layers(self, kept: int | str, tuned: int | str) -> tuple[range, range]:
        """The numbers of the frozen and the fine-tuned layers. Either count may be "all"."""
        depth = self.config.num_hidden_layers
        top = depth if kept == "all" else int(kept)
        if top > depth:
            raise KerasentiError(f"bert_layers must be at most {depth}, this model's depth; received {kept}.")
        first = 0 if tuned == "all" else max(top - int(tuned), 0)
        return range(first), range(first, top)

    @cached_property
    def tokenizer(self) -> Any:
        return _transformers().AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)

    def pieces(self, strip_html: bool = True) -> Pieces:
        return Pieces(self.tokenizer.backend_tokenizer.to_str(), strip_html)


def _whole(folder: Path) -> bool:
    tokenizer = any((folder / name).exists() for name in ("tokenizer.json", "vocab.txt", "vocab.json"))
    return tokenizer and (folder / WEIGHTS).exists() and (folder / "config.json").exists()

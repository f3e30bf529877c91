"""Finds a pretrained BERT-family model, and reads its configuration, weights and tokenizer."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.bert import supported
from kerasenti.bert.download import download
from kerasenti.bert.layout import CONFIG, TOKENIZER_FILES, missing_part
from kerasenti.bert.weights import Tensors, weight_files
from kerasenti.support.digests import digest, file_digest
from kerasenti.support.errors import KerasentiError
from kerasenti.text.cleaning import NORMALISATION
from kerasenti.text.pieces import Pieces
from kerasenti.text.repeats import read_hashes

SEEN = "seen-texts.npy"
# Where a folder given as KERASENTI_MIRROR keeps models, by their Hugging Face names.
MIRRORED = "huggingface"


def local_folder(name: str | os.PathLike[str]) -> Path | None:
    """The folder of that name, or the model's copy in a KERASENTI_MIRROR folder."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if mirror := os.environ.get("KERASENTI_MIRROR"):
        folder = Path(mirror, MIRRORED, name).expanduser()
        if not missing_part(folder):
            return folder
    return None


@dataclass(frozen=True)
class Pretrained:
    """A pretrained encoder.

    Args:
        folder: A folder in Hugging Face's layout.

    Example:
        >>> bert = Pretrained.find("google-bert/bert-base-chinese")
        >>> bert.pieces().encode(["很好"], max_length=512)
        [array([ 101, 2523, 1962,  102], dtype=int32)]
    """

    folder: Path

    @classmethod
    def find(cls, name: str | os.PathLike[str]) -> Pretrained:
        """A local folder, or `owner/model[@revision]` from the mirror or Hugging Face, downloaded once."""
        folder = local_folder(name) or download(os.fspath(name))
        if missing := missing_part(folder):
            raise KerasentiError(
                f"{name} has no {missing}. Choose a complete model in Hugging Face's layout."
            )
        supported.check_options(folder)
        return cls(folder)

    @property
    def small_files(self) -> list[Path]:
        """The configuration and the tokenizer."""
        return [path for name in (CONFIG, *TOKENIZER_FILES) if (path := self.folder / name).is_file()]

    @property
    def files(self) -> list[Path]:
        """Every file that the model's output depends on."""
        return sorted([*self.small_files, *weight_files(self.folder)])

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the weights, configuration or tokenizer do."""
        return digest(*map(file_digest, self.files))

    @property
    def seen(self) -> np.ndarray:
        """The hashes of the texts that `kerasenti pretrain` showed this model, for `repeats.is_seen`."""
        return read_hashes(self.folder / SEEN)

    def tensors(self) -> Tensors:
        return Tensors(weight_files(self.folder))

    @cached_property
    def config(self) -> Any:
        """The configuration, as transformers reads it."""
        supported.check_options(self.folder)
        config = self._load("AutoConfig", "configuration")
        supported.check_sizes(config, self.folder)
        return config

    @cached_property
    def tokenizer(self) -> Any:
        """The tokenizer, as transformers builds it."""
        config = self.config
        tokenizer = self._load("AutoTokenizer", "tokenizer")
        supported.check_tokenizer(tokenizer, config, self.folder)
        return tokenizer

    def pieces(self, strip_html: bool = True, normalisation: int = NORMALISATION) -> Pieces:
        """The tokenizer with our cleaning, in a form that needs no transformers."""
        return Pieces(self.tokenizer.backend_tokenizer.to_str(), strip_html, normalisation)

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

    def _load(self, auto_class: str, what: str) -> Any:
        # It otherwise reports that PyTorch is missing, which does not matter here.
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        import transformers

        loader = getattr(transformers, auto_class)
        try:
            return loader.from_pretrained(self.folder, trust_remote_code=False)
        except Exception as error:  # A faulty file raises anything, down to a bare Exception from Rust.
            raise KerasentiError(
                f"Cannot read the {what} in {self.folder}: {' '.join(str(error).split()).rstrip('.')}. "
                "Download it again, or choose another model."
            ) from error

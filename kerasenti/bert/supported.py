"""Refuses the options of an encoder or tokenizer that would otherwise be ignored in silence."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kerasenti.support.errors import KerasentiError

FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")

# Options that change what a model computes, and the values with which ours computes the same.
_ENCODER_OPTIONS: dict[str, list[Any]] = {
    "hidden_act": ["gelu", "gelu_python"],
    "activation": ["gelu", "gelu_python"],  # DistilBERT's name for it.
    "position_embedding_type": ["absolute"],
    "is_decoder": [False],
    "is_causal": [False],
    "is_encoder_decoder": [False],
    "add_cross_attention": [False],
    "pruned_heads": [{}],
    "quantization_config": [],
    "auto_map": [{}],  # The model's own Python code, which is never run.
    # Options of BERT's variants, which transformers itself ignores.
    "layernorm_positioning": ["post"],
    "pre_layer_norm": [False],
    "use_relative_position": [False],
}
_TOKENIZER_OPTIONS: dict[str, list[Any]] = {
    "do_basic_tokenize": [True],
    "never_split": [[]],
    "do_split_on_punc": [True],
    "word_tokenizer_type": ["basic"],
    "subword_tokenizer_type": ["wordpiece"],
    "auto_map": [{}],
}
_SIZES = ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "max_position_embeddings")


def check_options(folder: Path) -> None:
    """Check the folder's config.json and tokenizer_config.json, as they are written."""
    config = _read_options(folder / "config.json", _ENCODER_OPTIONS)
    families = ", ".join(FAMILIES)
    if "model_type" not in config:
        raise KerasentiError(
            f'{folder / "config.json"} has no "model_type". If the model is a BERT, add "model_type": "bert" '
            f"to that file. The supported types are: {families}."
        )
    if config["model_type"] not in FAMILIES:
        raise KerasentiError(f"{folder} holds a {config['model_type']!r} model. Choose one of: {families}.")
    if (folder / "tokenizer_config.json").is_file():
        _read_options(folder / "tokenizer_config.json", _TOKENIZER_OPTIONS)


def _read_options(path: Path, supported: Mapping[str, list[Any]]) -> dict[str, Any]:
    try:
        # Not `files.read_json`, which refuses huge integers: transformers writes 10**30 for "no limit".
        options = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise KerasentiError(f"{path} is not valid JSON ({error}). Download it again.") from error
    if not isinstance(options, dict):
        raise KerasentiError(f"{path} is not a configuration. Download it again.")
    for name, values in supported.items():
        if options.get(name) is not None and options[name] not in values:
            needed = json.dumps(values[0]) if values and values[0] not in ({}, []) else "not set"
            raise KerasentiError(
                f"{path} sets {name} to {json.dumps(options[name], ensure_ascii=False)}, which kerasenti "
                f"does not support. Choose a model in which it is {needed}."
            )
    return options


def check_sizes(config: Any, folder: Path) -> None:
    """Check the numbers of a configuration that transformers has read."""
    path = folder / "config.json"
    for name in _SIZES:
        if not isinstance(size := getattr(config, name), int) or size < 1:
            raise KerasentiError(f"{path}: {name} must be a whole number above 0; received {size!r}.")
    if config.hidden_size % config.num_attention_heads:
        raise KerasentiError(f"{path}: hidden_size must be a multiple of num_attention_heads.")
    if "roberta" in config.model_type and config.pad_token_id is None:
        raise KerasentiError(f"{path} needs a pad_token_id, from which RoBERTa counts its positions.")


def check_tokenizer(tokenizer: Any, config: Any, folder: Path) -> None:
    """Check a tokenizer that transformers has built. It builds an empty one if it misses a file."""
    kind = type(tokenizer).__name__
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend is None or type(backend.pre_tokenizer).__name__ == "PreTokenizer":
        raise KerasentiError(
            f"{folder} uses {kind}, which needs Python code of its own. Choose a model with a WordPiece, "
            "BPE or Unigram tokenizer."
        )
    vocabulary = tokenizer.get_vocab()
    if not set(vocabulary) - set(tokenizer.get_added_vocab()) - {"▁"}:
        raise KerasentiError(
            f"The tokenizer of {folder} has no words: {kind} did not find its vocabulary there. Add the "
            "model's tokenizer.json. Many Chinese RoBERTa models are BERT models with a vocab.txt. For such "
            'a model, set "model_type" to "bert" in config.json.'
        )
    if (largest := max(vocabulary.values())) >= config.vocab_size:
        raise KerasentiError(
            f"The tokenizer of {folder} has {largest + 1:,} tokens, but the encoder has vectors for "
            f"{config.vocab_size:,}. Take both from the same model."
        )
    if getattr(backend.model, "dropout", None):
        raise KerasentiError(
            f"The tokenizer of {folder} has BPE dropout, so it cuts a text differently each time. "
            'Set "dropout" to null in tokenizer.json.'
        )
    special = tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
    if sum(special) != 2 or not (special[0] and special[-1]):
        raise KerasentiError(
            f"The tokenizer of {folder} does not put one special token at each end of a text, such as [CLS] "
            "and [SEP]. Use the tokenizer that the encoder was trained with."
        )

"""The files of a model in Hugging Face's layout."""

from pathlib import Path

from kerasenti.bert.weights import weight_files

CONFIG = "config.json"
VOCABULARY_FILES = ("tokenizer.json", "vocab.txt", "vocab.json")
TOKENIZER_FILES = (
    *VOCABULARY_FILES,
    "merges.txt",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
)


def missing_part(folder: Path) -> str | None:
    """What the folder lacks to be a model, or None if it is complete."""
    if not (folder / CONFIG).is_file():
        return CONFIG
    if not any((folder / name).is_file() for name in VOCABULARY_FILES):
        return "tokenizer (tokenizer.json, vocab.txt or vocab.json)"
    if not (weights := weight_files(folder)):
        return "weights (model.safetensors or pytorch_model.bin)"
    return next((file.name for file in weights if not file.is_file()), None)

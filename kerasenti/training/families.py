"""The kinds of model. Each is imported on use, so that a classical model never loads Keras."""

from importlib import import_module

from kerasenti.training.job import Fitted

FAMILIES = {
    "words": ("word_network", "WordNetwork"),
    "bert": ("bert_network", "BertNetwork"),
    "classical": ("classical", "ClassicalModel"),
    "rules": ("lexicon_model", "LexiconScorer"),
    "blend": ("blend", "Blend"),
}


def family(name: str) -> type[Fitted]:
    module, class_name = FAMILIES[name]
    return getattr(import_module(f"kerasenti.training.{module}"), class_name)

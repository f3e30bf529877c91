"""Every setting's meaning and legal values."""

import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from kerasenti.support.errors import KerasentiError, unknown

Settings = dict[str, Any]


@dataclass(frozen=True)
class Rule:
    """What a setting means and takes: a number in `low`..`high`, a switch, one of `words`, or a path."""

    meaning: str
    kind: type = str
    low: float = 0
    high: float = math.inf
    words: tuple[str, ...] = ()
    many: bool = False

    @property
    def legal(self) -> str:
        span = f"from {self.low:g} " + ("up" if self.high == math.inf else f"to {self.high:,.12g}")
        kinds: dict[type, list[str]] = {
            int: [f"a whole number {span}"],
            float: [f"a number {span}"],
            bool: ["true or false"],
            Path: ["a path"],
            os.PathLike: ["a name or a path"],
        }
        return ("a list, each " if self.many else "") + " or ".join([*kinds.get(self.kind, []), *self.words])

    def check(self, name: str, value: Any) -> Any:
        """The value in its plain form, or an error."""
        if not self.many:
            return self._check_one(name, value)
        items = list(value) if isinstance(value, list | tuple) else [value]
        if self.kind is os.PathLike:
            return [self._check_one(name, item) for item in items if item not in (None, "none")]
        return [self._check_one(name, item) for item in items or [None]]

    def _check_one(self, name: str, value: Any) -> Any:
        word = str(value).strip().lower()
        if word in self.words:
            return word
        if self.kind is bool and word in ("true", "false"):
            return word == "true"
        if self.kind in (int, float) and isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
            whole = number.is_integer()
            if self.low <= number <= self.high and math.isfinite(number) and (whole or self.kind is float):
                return self.kind(number)
        if self.kind is os.PathLike and isinstance(value, str | os.PathLike):
            return os.path.expanduser(value)  # noqa: PTH111 - a name must keep its slashes
        if self.kind is Path and isinstance(value, str | os.PathLike):
            if Path(value).expanduser().is_file():
                return str(Path(value).expanduser())
            raise KerasentiError(f"{unknown(name, str(value), self.words)} Or give a file that exists.")
        if self.kind is str:
            raise unknown(name, value, self.words)
        raise KerasentiError(f"{name} must be {self.legal}; received {value!r}.")


_STOP_LISTS = ("none", "stopwords-yang", "stopwords-hit")
_FEATURES = ("char-tfidf", "word-tfidf", "char-counts", "word-counts", "vectors")

RULES = {
    "seed": Rule("Seeds every random choice in training", int, 0, 2**31 - 1),
    "min_length": Rule("Training rows with fewer characters are left out", int),
    "class_weight": Rule(
        "auto weighs up only classes outnumbered more than 3 to 1", words=("auto", "balanced", "none")
    ),
    "strip_html": Rule("Remove HTML tags and decode entities", bool),
    "punctuation": Rule("Keep punctuation marks", bool),
    "chinese_only": Rule("Keep only words made of Chinese characters", bool),
    "stopwords": Rule("Words to remove", Path, words=_STOP_LISTS),
    "lexicon": Rule("Source of the words' sentiment weights", Path, words=("none", "induced", "dutir")),
    "lexicon_evidence": Rule(
        "Standard errors from neutral that a word needs to enter an induced lexicon", float
    ),
    "vocab_size": Rule("Thesaurus size: the most frequent words kept", int, 1, 2_000_000),
    "tokens": Rule(
        "What a network reads; subwords are common words, and the characters of rare ones",
        words=("words", "subwords", "characters"),
    ),
    "max_length": Rule("Tokens kept of each review", int, 1, 100_000, ("mean", "max")),
    "embedding": Rule(
        "Source of the word vectors", Path, words=("cbow", "skipgram", "fasttext", "bert", "random")
    ),
    "embedding_dim": Rule("Width of the vectors, unless they are BERT's or a file's", int, 1, 4096),
    "embedding_scale": Rule("Spread of each standardised dimension; 0 leaves vectors as they come", float),
    "train_embedding": Rule("Fine-tune the word vectors (off by default for bert vectors)", bool),
    "unlabelled": Rule("Further text for cbow, skipgram and fasttext vectors", os.PathLike, many=True),
    "own_text": Rule("Vectors that learn from unlabelled text also learn from the training rows", bool),
    "bert": Rule("A Hugging Face model name or a local folder", os.PathLike),
    "bert_layers": Rule("BERT layers kept, from the bottom", int, 1, 96, ("all",)),
    "tuned_layers": Rule("Top BERT layers that are fine-tuned", int, 0, 96, ("all",)),
    "encoder_learning_rate": Rule("Adam's peak step size for the BERT layers", float, 1e-9, 10),
    "warmup": Rule(
        "Share of training over which the learning rates rise, before falling to 0", float, 0, 0.9
    ),
    "mask_rate": Rule("Share of ordinary word pieces hidden in pretraining", float, 0, 1),
    "lexicon_mask_rate": Rule("Share of lexicon words hidden, whole, in pretraining", float, 0, 1),
    "lexicon_weight": Rule(
        "Weight of a lexicon word in the masked-word loss; other words have 1", float, 0.01
    ),
    "sentiment_weight": Rule("Weight of the loss on a hidden word's sentiment", float),
    "epochs": Rule("Passes over the training rows, at most; auto is for blends", int, 1, 1000, ("auto",)),
    "batch_size": Rule("Reviews per step", int, 1, 8192),
    "learning_rate": Rule("Adam's step size", float, 1e-9, 10),
    "validation": Rule("Share of training rows kept for early stopping; 0 trains every epoch", float, 0, 0.5),
    "patience": Rule("Epochs without a lower validation loss before stopping", int, 1),
    "average_weights": Rule(
        "Score and keep the mean of the weights over an epoch, not their last state", bool
    ),
    "dropout": Rule("Share of features dropped in training", float, 0, 0.99),
    "widths": Rule("Convolution widths, in words", int, 1, 32, many=True),
    "filters": Rule("Filters per convolution width", int, 1, 4096),
    "pooling": Rule("Reading of the SLCABG paper's pooling", words=("kmax", "window", "global")),
    "k": Rule("Values that kmax pooling keeps per filter", int, 1, 64),
    "window": Rule("Width of window pooling", int, 1, 64),
    "units": Rule("Recurrent units per direction", int, 1, 4096),
    "activation": Rule("The LSTM's activation", words=("tanh", "sigmoid")),
    "attention_units": Rule("Width of the attention layer", int, 1, 4096),
    "dense_units": Rule("Width of the dense layer", int, 1, 4096),
    "held_out": Rule("Share of the rows, up to 6,000, on which a blend weighs its members", float, 0.01, 1),
    "adversarial": Rule(
        "How far the word vectors are pushed the wrong way in training; 0 is twice as quick", float, 0, 100
    ),
    "features": Rule("What a classical model sees", words=_FEATURES),
    "ngrams": Rule("Longest n-gram", int, 1, 6),
    "min_count": Rule("An n-gram must occur in this many training rows", int, 1),
    "alpha": Rule("Naive Bayes smoothing", float, 1e-9),
    "C": Rule("The SVM's penalty on errors", float, 1e-9),
    "neighbours": Rule("Neighbours that vote", int, 1, 10_000),
    "trees": Rule("Trees in the forest", int, 1, 10_000),
}


def overlay(values: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    """For a command's settings: `values` with `given` laid over them, every value checked."""
    for name in given.keys() - values.keys():
        raise unknown("setting", name, values)
    return counted_epochs(
        {name: RULES[name].check(name, value) for name, value in {**values, **given}.items()}
    )


def counted_epochs(values: Settings) -> Settings:
    """`values`, unless they leave the number of epochs open, as only a blend's may."""
    if values.get("epochs") == "auto":
        raise KerasentiError("Only fast and accurate choose their own epochs. Give a whole number.")
    return values


def parse_value(name: str, text: str) -> Any:
    """A value as typed after `--set NAME=`. A list is separated by commas."""
    rule = RULES.get(name, Rule(""))

    def one(item: str) -> Any:
        item = item.strip().strip("\"'")
        if rule.kind in (int, float):
            with suppress(ValueError):
                number = float(
                    item.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", item) else item
                )
                return int(number) if number.is_integer() else number
        return item

    return [one(item) for item in text.strip("[]").split(",")] if rule.many else one(text)


def shown(value: Any) -> str:
    """A value as it is typed after `--set KEY=`."""
    if isinstance(value, list | tuple):
        return ",".join(map(shown, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)

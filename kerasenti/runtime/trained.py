"""A trained model of any family: its predictor, its classes, and the record of its training."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.datasets import Classes
from kerasenti.runtime import checkpoint, inputs
from kerasenti.runtime.explanation import Explanation, explain
from kerasenti.runtime.network import OpenNetwork
from kerasenti.runtime.predictor import Predictor, Stored
from kerasenti.support.errors import KerasentiError

_SEEN = "seen.npy"
_TEXTS_AT_ONCE = 16_384


def predictor_class(family: str) -> type[Predictor]:
    """Each is imported when it is needed, so that a command starts quickly."""
    match family:
        case "words":
            from kerasenti.runtime.word_predictor import WordPredictor

            return WordPredictor
        case "bert" | "aspects":
            from kerasenti.runtime.bert_predictor import BertPredictor

            return BertPredictor
        case "classical":
            from kerasenti.runtime.classical_predictor import ClassicalPredictor

            return ClassicalPredictor
        case "rules":
            from kerasenti.runtime.lexicon_predictor import LexiconPredictor

            return LexiconPredictor
        case "blend":
            from kerasenti.runtime.blend_predictor import BlendPredictor

            return BlendPredictor
        case "stack":
            from kerasenti.runtime.stack_predictor import StackPredictor

            return StackPredictor
    raise KerasentiError(f"This kerasenti does not know the model family {family!r}. Upgrade.")


@dataclass
class Trained:
    """What every checkpoint holds.

    Attributes:
        name: The model's name, such as "slcabg", or the name of a user's builder.
        settings: Every setting that had an effect. `given` names those that the user set.
        facts: What was really used, such as the size of the vocabulary.
        seen: The fingerprints of the training texts. Checkpoints of formats 1 and 2 have None.
    """

    name: str
    family: str
    predictor: Predictor
    settings: dict[str, Any]
    given: list[str]
    facts: dict[str, Any]
    history: list[dict[str, float]]
    seen: np.ndarray | None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint folder, whole or not at all. Only another checkpoint is ever replaced."""

        def write(folder: Path) -> None:
            self.predictor.save(folder)
            if self.seen is not None:
                np.save(folder / _SEEN, self.seen, allow_pickle=False)

        checkpoint.save(Path(path), self._description(), write)

    def _description(self) -> dict[str, Any]:
        kept = ("family", "settings", "given", "facts", "history")
        return {"model": self.name, **{name: getattr(self, name) for name in kept}}


@dataclass
class TrainedModel(Trained):
    """Gives each text one class."""

    classes: Classes

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text and a column for each class, in the order of `classes.values`."""
        texts = inputs.texts(texts)
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        chunks = [self.predictor.probabilities(texts[start : start + _TEXTS_AT_ONCE]) for start in starts]
        return np.concatenate([np.empty((0, len(self.classes))), *chunks])

    def ordered_proba(self, texts: Iterable[str]) -> np.ndarray:
        """`predict_proba` with its columns in the order of `classes.ordered_names`: most negative first."""
        return self.predict_proba(texts)[:, list(self.classes.order)]

    def explain(self, text: str) -> Explanation:
        return explain(self.predictor, self.classes, inputs.texts([text])[0])

    def _description(self) -> dict[str, Any]:
        return {**super()._description(), "classes": list(self.classes.values)}


OUTCOMES = ("not mentioned", "negative", "neutral", "positive")


@dataclass
class TrainedAspectModel(Trained):
    """Says, for each dimension, whether a text mentions it and with what polarity.

    Attributes:
        polarity_factors: Factors on negative, neutral and positive, which favour the rare ones.
    """

    dimensions: list[str]
    polarity_factors: np.ndarray

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """`(texts, dimensions, 4)`: each dimension's probabilities of the `OUTCOMES`."""
        if not (texts := inputs.texts(texts)):
            return np.empty((0, len(self.dimensions), len(OUTCOMES)))
        probabilities = self.predictor.probabilities(texts).astype(np.float64)
        mentioned = probabilities[..., 1:].sum(axis=-1, keepdims=True)
        polarity = (probabilities[..., 1:] + 1e-30) * self.polarity_factors
        probabilities[..., 1:] = mentioned * polarity / polarity.sum(axis=-1, keepdims=True)
        return probabilities

    def _description(self) -> dict[str, Any]:
        own = {"dimensions": self.dimensions, "polarity_factors": self.polarity_factors.tolist()}
        return super()._description() | own


def open_checkpoint(
    path: str | os.PathLike[str], open_network: OpenNetwork
) -> TrainedModel | TrainedAspectModel:
    """The model in a checkpoint folder. Nothing is downloaded, and no code in it is run."""
    folder, saved = checkpoint.open_checked(Path(path))
    stored = Stored(folder, saved["settings"], saved["facts"], open_network, predictor_class)
    common = (
        str(saved["model"]).rpartition(":")[2],  # Only ever a name. With a file in front, it would be run.
        saved["family"],
        predictor_class(saved["family"]).load(stored),
        saved["settings"],
        saved.get("given", []),
        saved["facts"],
        saved.get("history", []),
        np.load(folder / _SEEN, allow_pickle=False) if _SEEN in saved["files"] else None,
    )
    if saved["family"] == "aspects":
        return TrainedAspectModel(*common, saved["dimensions"], np.array(saved["polarity_factors"]))
    return TrainedModel(*common, Classes.of(saved["classes"]))

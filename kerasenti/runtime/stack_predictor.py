"""Predicts with a stack: a linear map from the log probabilities of other predictors, of any families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.runtime.estimates import softmax
from kerasenti.runtime.predictor import Predictor, Stored, save_arrays, write_json
from kerasenti.support.files import read_json

_MEMBERS = "members.json"
_LEAST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class Member:
    """A predictor, and what a checkpoint of its own would say about it."""

    predictor: Predictor
    family: str
    settings: Mapping[str, Any]
    facts: Mapping[str, Any]


def log_probabilities(predictor: Predictor, texts: Sequence[str]) -> np.ndarray:
    """What a member contributes to a stack. It is never minus infinity."""
    return np.log(np.maximum(predictor.probabilities(texts), _LEAST_PROBABILITY), dtype=np.float64)


class StackPredictor(Predictor):
    """`general` is a stack, and so is a model trained with --from. Explanations use the first member's words.

    Args:
        members: Their classes need not be those of the stack.
        weights: A row for each class of each member in turn, and a column for each class of the stack.
        biases: One for each class of the stack.
    """

    def __init__(self, members: Sequence[Member], weights: np.ndarray, biases: np.ndarray) -> None:
        self.members, self.weights, self.biases = list(members), weights, biases
        self.tokenizer, self.lexicon = members[0].predictor.tokenizer, members[0].predictor.lexicon
        self.explaining_budget = int(1 / sum(1 / member.predictor.explaining_budget for member in members))

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        scores = np.concatenate(
            [log_probabilities(member.predictor, texts) for member in self.members], axis=1
        )
        return softmax(scores @ self.weights + self.biases)

    def attention(self, text: str) -> np.ndarray | None:
        return self.members[0].predictor.attention(text)

    def save(self, folder: Path) -> None:
        save_arrays(folder, {"weights": self.weights, "biases": self.biases})
        described = [
            {"family": member.family, "settings": dict(member.settings), "facts": dict(member.facts)}
            for member in self.members
        ]
        write_json(folder / _MEMBERS, described)
        for number, member in enumerate(self.members):
            (folder / f"member-{number}").mkdir()
            member.predictor.save(folder / f"member-{number}")

    @classmethod
    def load(cls, stored: Stored) -> Self:
        members = []
        for number, saved in enumerate(read_json(stored.folder / _MEMBERS)):
            folder = stored.folder / f"member-{number}"
            own = replace(stored, folder=folder, settings=saved["settings"], facts=saved["facts"])
            members.append(Member(stored.predictor_class(saved["family"]).load(own), **saved))
        arrays = stored.arrays()
        return cls(members, arrays["weights"], arrays["biases"])

"""Predicts with `fast` or `accurate`: a weighted sum of the margins of linear models and networks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.runtime.bert_predictor import BertPredictor
from kerasenti.runtime.channels import CHANNELS, channel_margins, channel_symbols
from kerasenti.runtime.estimates import Arrays, softmax
from kerasenti.runtime.ngrams import Ngrams
from kerasenti.runtime.predictor import Passage, Predictor, Stored, save_arrays, save_words, write_json
from kerasenti.runtime.word_ids import WordIds
from kerasenti.runtime.word_predictor import WordPredictor
from kerasenti.support.files import read_json
from kerasenti.text import Lexicon, Tokenizer, Vocabulary

_MEMBERS = "members.json"
_LINEAR_BUDGET = 300_000


def blend_logits(margins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`margins` is `(rows, members, classes)`. `weights` has one per member, then a bias per class."""
    members = margins.shape[1]
    return np.einsum("rmc,m->rc", margins, weights[:members]) + weights[members:]


def network_margins(network: Predictor, texts: Sequence[str], segmented: Sequence[list[str]]) -> np.ndarray:
    """A network's log probabilities. `segmented` are the texts' words, which all word networks share."""
    if isinstance(network, WordPredictor) and not network.tokenizer.characters:
        probabilities = network.segmented_probabilities(segmented)
    else:
        probabilities = network.probabilities(texts)
    return np.log(np.maximum(probabilities, 1e-5))


@dataclass
class BlendPredictor(Predictor):
    """`networks[design]` are the copies of a design, which are averaged. `members` describes them."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    arrays: Arrays = field(default_factory=dict)
    members: list[dict[str, Any]] = field(default_factory=list)
    networks: list[list[Predictor]] = field(default_factory=list)

    @property
    def explaining_budget(self) -> int:  # type: ignore[override]
        budgets = [_LINEAR_BUDGET, *(copy.explaining_budget for copies in self.networks for copy in copies)]
        return int(1 / sum(1 / budget for budget in budgets))

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        cleaned = [self.tokenizer.clean(text) for text in texts]
        segmented = [self.tokenizer.segment(text) for text in cleaned]
        margins = []
        for (name, longest), rows in zip(CHANNELS.items(), self.symbols(cleaned, segmented), strict=True):
            own = {key.removeprefix(f"{name}_"): array for key, array in self.arrays.items()}
            margins.append(channel_margins(own, Ngrams(own["keys"], own["idf"], longest).transform(rows)))
        for copies in self.networks:
            mean = np.mean([network_margins(copy, texts, segmented) for copy in copies], axis=0)
            margins.append(mean[:, None])
        return softmax(blend_logits(np.concatenate(margins, axis=1), self.arrays["weights"]))

    def passage_effects(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """The passages share batches, since every call of every member has a fixed cost."""
        return self._effects_by_rescoring(passages) if passages else []

    def symbols(self, cleaned: Sequence[str], segmented: Sequence[list[str]]) -> Any:
        return channel_symbols(cleaned, list(map(self._word_ids.encode, segmented)))

    @cached_property
    def _word_ids(self) -> WordIds:
        return WordIds(self.tokenizer, self.vocabulary)

    def save(self, folder: Path) -> None:
        save_words(folder, self.tokenizer, self.lexicon, self.vocabulary.words)
        save_arrays(folder, self.arrays)
        write_json(folder / _MEMBERS, self.members)
        for design, copies in enumerate(self.networks):
            for number, copy in enumerate(copies):
                own_folder = folder / f"network-{design}-{number}"
                own_folder.mkdir()
                copy.save(own_folder)

    @classmethod
    def load(cls, stored: Stored) -> Self:
        members = read_json(stored.folder / _MEMBERS)
        networks: list[list[Predictor]] = []
        for design, member in enumerate(members):
            kind = BertPredictor if member["family"] == "bert" else WordPredictor
            networks.append([])
            for number, facts in enumerate(member["facts"]):
                folder = stored.folder / f"network-{design}-{number}"
                networks[-1].append(
                    kind.load(replace(stored, folder=folder, settings=member["settings"], facts=facts))
                )
        return cls(*stored.words(), stored.arrays(), members, networks)

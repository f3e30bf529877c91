"""Networks over word vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.backend import keras
from kerasenti.layers import WordEmbedding
from kerasenti.networks.inference import probabilities
from kerasenti.runtime.batches import Sequences
from kerasenti.settings import Settings
from kerasenti.support.metrics import kept_epoch
from kerasenti.text import Lexicon, Tokenizer, Vocabulary
from kerasenti.training import neural, words
from kerasenti.training.classification import Classification
from kerasenti.training.epochs import run_epochs
from kerasenti.training.job import Fitted, Job
from kerasenti.training.steps import Forward

_WHOLE_REVIEW = 2000


@dataclass
class WordNetwork(Fitted):
    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    network: keras.Model
    settings: Settings
    facts: dict[str, int]

    @classmethod
    def fit(cls, job: Job) -> Self:
        settings = job.settings
        job = job.hold_out(settings["validation"])
        tokenizer, lexicon, documents = words.fit_words(job)
        vocabulary, vectors = words.fit_vectors(job, tokenizer, documents)
        weights = words.sentiment_weights(vocabulary, lexicon)
        embedding = WordEmbedding.from_vectors(vectors, weights, settings["train_embedding"])
        network = neural.build(job, embedding)
        limit = neural.token_limit(
            settings["max_length"], np.maximum([len(document) for document in documents], 1)
        )
        model = cls(
            tokenizer,
            lexicon,
            vocabulary,
            network,
            settings,
            {"vocab_size": len(vocabulary.words), "max_length": limit},
        )
        data = {
            name: model._encode(documents if name == "train" else map(tokenizer, rows.texts))
            for name, rows in job.parts.items()
        }
        objective = Classification(model._forward, neural.examples(job, data), settings["batch_size"])
        adversary = (embedding.vectors, settings["adversarial"]) if settings.get("adversarial") else None
        model.history = run_epochs(network, objective, settings, adversary=adversary)
        if job.test:
            model.tested = objective.tested[kept_epoch(model.history) - 1]
        return model

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return probabilities(self._forward, self._encode(map(self.tokenizer, texts)))

    def effects(self, pieces: list[str], places: Sequence[int]) -> np.ndarray:
        """Words are taken out after cutting, so their neighbours cannot join into another word."""
        kept = [place for place, piece in enumerate(pieces) if self.tokenizer.keeps(piece)]
        seen = kept[: self._limit]
        document = [pieces[place] for place in kept[: len(seen) + 1]]
        without = (document[:number] + document[number + 1 :] for number in range(len(seen)))
        scores = probabilities(self._forward, self._encode([document, *without]))
        effects = np.zeros((len(pieces), scores.shape[1]))
        effects[seen] = scores[0] - scores[1:]
        return effects[list(places)]

    def attention(self, text: str) -> np.ndarray | None:
        pieces = self.tokenizer.cut(text)
        seen = np.flatnonzero([self.tokenizer.keeps(piece) for piece in pieces])[: self._limit]
        weights = neural.step_attention(self.network, self._encode([self.tokenizer(text)]).row(0))
        return None if weights is None else np.bincount(seen, weights[: len(seen)], minlength=len(pieces))

    def save(self, folder: Path) -> None:
        words.save_words(folder, self.tokenizer, self.lexicon, self.vocabulary.words)
        self.network.save(folder / neural.NETWORK)

    @classmethod
    def load(cls, folder: Path, settings: Settings, facts: dict[str, int]) -> Self:
        return cls(*words.load_words(folder), neural.load_network(folder), settings, facts)

    def __getstate__(self) -> dict[str, object]:
        """scikit-learn's parallel tools copy fitted models, and a traced graph cannot be copied."""
        return {name: value for name, value in vars(self).items() if name != "_forward"}

    @property
    def _limit(self) -> int:
        """`max` means whole reviews, so short training rows must not cut a later, longer one."""
        return max(self.facts["max_length"], _WHOLE_REVIEW * (self.settings["max_length"] == "max"))

    def _encode(self, documents: Iterable[Sequence[str]]) -> Sequences:
        limit = self._limit
        return Sequences.of([self.vocabulary.encode(document[:limit]) for document in documents])

    @cached_property
    def _forward(self) -> Forward:
        return Forward(self.network)

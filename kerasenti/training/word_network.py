"""Trains a network over word vectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kerasenti.backend import keras, seeded
from kerasenti.layers import WordEmbedding
from kerasenti.runtime.word_predictor import WordPredictor
from kerasenti.settings.families import WordNetworkSettings
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon, Tokenizer, Vocabulary
from kerasenti.training import builders, neural, words
from kerasenti.training.fitting.reuse import Design, with_spare_rows
from kerasenti.training.job import Fit, Job
from kerasenti.training.keras_network import KerasNetwork
from kerasenti.training.lengths import fixed_lengths, training_limit

# A stand-in for a larger table would hold much memory, and save a small share of a long run.
_LARGEST_REUSED_TABLE = 12_000_000


@dataclass(frozen=True)
class WordInput:
    """All that is fitted on the training rows before a network: `documents` are those rows, tokenized."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    vectors: np.ndarray
    documents: list[list[str]]

    @classmethod
    def fit(cls, job: Job[WordNetworkSettings]) -> WordInput:
        tokenizer, lexicon, documents = words.fit_words(job, job.settings.tokens)
        vocabulary = Vocabulary.fit(documents, job.settings.vocab_size)
        vectors = words.fit_vectors(job, tokenizer, vocabulary, documents)
        return cls(tokenizer, lexicon, vocabulary, vectors, documents)

    @property
    def lengths(self) -> np.ndarray:
        return np.maximum([len(document) for document in self.documents], 1)

    def embedding(self, trainable: bool) -> WordEmbedding:
        sentiment = words.sentiment_weights(self.vocabulary, self.lexicon)
        return WordEmbedding.from_vectors(self.vectors, sentiment, trainable)


def fit(job: Job[WordNetworkSettings]) -> Fit:
    job = job.hold_out(job.settings.validation)
    settings, given = job.settings, WordInput.fit(job)
    with seeded(settings.seed):
        built = builders.build(
            job,
            lambda length: given.embedding(settings.train_embedding),
            fixed_lengths(settings.max_length, given.lengths),
            ids=len(given.vocabulary),
        )
        word_vectors = built.base.vectors
        limit = built.fixed_length or training_limit(settings.max_length, given.lengths)
        facts: dict[str, Any] = {"vocab_size": len(given.vocabulary.words), "max_length": limit}
        if settings.adversarial and not any(weight is word_vectors for weight in built.network.weights):
            if "adversarial" not in job.automatic:
                raise KerasentiError(
                    f"adversarial perturbs the embedding that a builder is given, and {job.model.name} does "
                    "not use it. Use it, or leave adversarial out."
                )
            job, facts["adversarial"] = job.changed(adversarial=0.0), 0.0
        if built.fixed_length:
            facts["fixed_length"] = limit
        predictor = WordPredictor.of(
            (given.tokenizer, given.lexicon, given.vocabulary),
            KerasNetwork(neural.uncompiled(built.network), fixed_length=built.fixed_length),
            settings.max_length,
            facts,
        )
        # Test rows are read as any new row would be, which may be further than `limit`.
        cutting = replace(predictor, limit=limit)
        data = {"train": cutting.encode(given.documents)}
        if job.validation:
            data["validation"] = cutting.encode(given.tokenizer.tokenize(job.validation.texts))
        if job.test:
            data["test"] = predictor.encode(given.tokenizer.tokenize(job.test.texts))
        outcome = neural.fit_network(
            job, built.network, data, word_vectors=word_vectors, design=_design(job, built.base)
        )
    return Fit(predictor, facts | outcome.facts, outcome.history, outcome.tested)


def _design(job: Job[WordNetworkSettings], embedding: WordEmbedding) -> Design | None:
    """Only our own builders are known to give the same network whenever they get the same settings."""
    rows, width = embedding.vectors.shape
    if not builders.is_built_in(job) or rows * width > _LARGEST_REUSED_TABLE:
        return None
    shape, trainable = (with_spare_rows(rows), width), job.settings.train_embedding

    def build() -> tuple[keras.Model, Any]:
        spacious = WordEmbedding.from_vectors(np.zeros(shape, np.float32), trainable=trainable)
        return builders.build(job, lambda length: spacious, []).network, spacious.vectors

    return Design((job.model.builder, repr(job.builder_keywords), len(job.classes), shape, trainable), build)

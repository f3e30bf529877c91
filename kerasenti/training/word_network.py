"""Trains a network over word vectors."""

import numpy as np

from kerasenti.layers import WordEmbedding
from kerasenti.networks.inference import Forward
from kerasenti.runtime.word_predictor import WordPredictor
from kerasenti.settings.families import WordNetworkSettings
from kerasenti.support.metrics import kept_epoch
from kerasenti.text import Vocabulary
from kerasenti.training import neural, words
from kerasenti.training.classification import Classification
from kerasenti.training.epochs import run_epochs
from kerasenti.training.job import Fit, Job
from kerasenti.training.keras_network import KerasNetwork


def fit(job: Job[WordNetworkSettings]) -> Fit:
    settings = job.settings
    job = job.hold_out(settings.validation)
    tokenizer, lexicon, documents = words.fit_words(job, settings.tokens)
    vocabulary = Vocabulary.fit(documents, settings.vocab_size)
    vectors = words.fit_vectors(job, tokenizer, vocabulary, documents)
    weights = words.sentiment_weights(vocabulary, lexicon)
    embedding = WordEmbedding.from_vectors(vectors, weights, settings.train_embedding)
    network = neural.build(job, embedding)
    limit = neural.token_limit(settings.max_length, np.maximum([len(document) for document in documents], 1))
    facts = {"vocab_size": len(vocabulary.words), "max_length": limit}
    predictor = WordPredictor.of(
        (tokenizer, lexicon, vocabulary), KerasNetwork(network), settings.max_length, facts
    )
    data = {
        name: predictor.encode(documents if name == "train" else tokenizer.tokenize(rows.texts))
        for name, rows in job.parts.items()
    }
    objective = Classification(Forward(network), neural.examples(job, data), settings.batch_size)
    adversary = (embedding.vectors, settings.adversarial) if settings.adversarial else None
    history = run_epochs(network, objective, vars(settings), adversary=adversary)
    return Fit(predictor, facts, history, objective.tested[kept_epoch(history) - 1] if job.test else None)

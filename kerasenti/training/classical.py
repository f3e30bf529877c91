"""Trains naive Bayes, an SVM, nearest neighbours or a random forest, on n-grams or averaged word vectors."""

import numpy as np

from kerasenti.datasets import splits
from kerasenti.datasets.word_lists import make_tokenizer
from kerasenti.runtime.classical_predictor import ClassicalPredictor
from kerasenti.runtime.estimates import margins
from kerasenti.runtime.ngrams import Matrix, Ngrams
from kerasenti.settings.families import ClassicalSettings
from kerasenti.text import Vocabulary
from kerasenti.text.repeats import repeat_groups
from kerasenti.training import words
from kerasenti.training.job import Fit, Job
from kerasenti.training.learners import LEARNERS, fit_scale

_MIN_ROWS_TO_CALIBRATE = 100
_MAX_ROWS_TO_CALIBRATE = 10_000


def fit(job: Job[ClassicalSettings]) -> Fit:
    predictor, x = _fit_features(job)
    learned = LEARNERS[job.model.name](x, job.train.targets, job.weights(job.train), job.settings)
    if "scale" in learned and (scale := _calibrated_scale(job, x)):
        learned["scale"] = np.array(scale)
    predictor.arrays.update(learned, learner=np.array(job.model.name))
    reads_characters = job.settings.features.startswith("char")
    return Fit(predictor, {} if reads_characters else {"vocab_size": len(predictor.vocabulary.words)})


def _fit_features(job: Job[ClassicalSettings]) -> tuple[ClassicalPredictor, Matrix]:
    """A predictor that can turn texts into features, and the features of the training rows."""
    settings = job.settings
    if settings.features.startswith("char"):
        tokenizer = make_tokenizer(settings)
        predictor = ClassicalPredictor(tokenizer, {}, Vocabulary([]), settings.features, settings.ngrams)
        symbols = predictor.symbols(job.train.texts)
    else:
        tokenizer, lexicon, documents = words.fit_words(job)
        vocabulary = Vocabulary.fit(documents, settings.vocab_size)
        predictor = ClassicalPredictor(tokenizer, lexicon, vocabulary, settings.features, settings.ngrams)
        symbols = [vocabulary.encode(document) for document in documents]
        if settings.features == "vectors":
            vectors = words.fit_vectors(job, tokenizer, vocabulary, documents)
            predictor.arrays["vectors"] = vectors * words.sentiment_weights(vocabulary, lexicon)[:, None]
            return predictor, predictor.matrix(symbols)
    ngrams, x = Ngrams.fit(symbols, settings.ngrams, settings.min_count, tfidf="tfidf" in settings.features)
    predictor.arrays.update(keys=ngrams.keys, idf=ngrams.idf)
    return predictor, x


def _calibrated_scale(job: Job[ClassicalSettings], x: Matrix) -> float | None:
    """The factor that turns margins into probabilities, from a second fit with a quarter held out."""
    targets, weights, seed = job.train.targets, job.weights(job.train), job.settings.seed
    if len(targets) < _MIN_ROWS_TO_CALIBRATE:
        return None
    some = splits.sample(targets, _MAX_ROWS_TO_CALIBRATE, seed)
    groups = repeat_groups(job.train.take(some).texts)
    kept, held = (some[part] for part in splits.holdout(targets[some], groups, 0.25, seed))
    if not len(held) or set(targets[kept]) != set(targets):
        return None
    trial = LEARNERS[job.model.name](x[kept], targets[kept], weights[kept], job.settings)
    return fit_scale(margins(trial, x[held]), targets[held], weights[held])

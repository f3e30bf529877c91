"""Naive Bayes, SVM, nearest neighbours and random forest, on n-grams or averaged word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from kerasenti.datasets import splits
from kerasenti.runtime.ngrams import Ngrams, characters
from kerasenti.settings import Settings
from kerasenti.text import Lexicon, Tokenizer, Vocabulary, clean
from kerasenti.text.repeats import repeat_groups
from kerasenti.training import words
from kerasenti.training.job import Fitted, Job
from kerasenti.training.learners import LEARNERS, Arrays, Matrix, fit_scale, margins

_ARRAYS = "arrays.npz"
_MIN_ROWS_TO_CALIBRATE = 100
_MAX_ROWS_TO_CALIBRATE = 10_000


@dataclass
class ClassicalModel(Fitted):
    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    settings: Settings
    facts: dict[str, int] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)

    @classmethod
    def fit(cls, job: Job) -> Self:
        settings, targets, weights = job.settings, job.train.targets, job.weights(job.train)
        if settings["features"].startswith("char"):
            model = cls(words.make_tokenizer(settings)[0], {}, Vocabulary([]), settings)
            rows = model._symbols(job.train.texts)
        else:
            tokenizer, lexicon, documents = words.fit_words(job)
            if settings["features"] == "vectors":
                vocabulary, vectors = words.fit_vectors(job, tokenizer, documents)
                arrays = {"vectors": vectors * words.sentiment_weights(vocabulary, lexicon)[:, None]}
            else:
                vocabulary, lexicon, arrays = Vocabulary.fit(documents, settings["vocab_size"]), {}, {}
            model = cls(
                tokenizer, lexicon, vocabulary, settings, {"vocab_size": len(vocabulary.words)}, arrays
            )
            rows = [vocabulary.encode(document) for document in documents]
        if settings["features"] == "vectors":
            x = model._features(rows)
        else:
            ngrams, x = Ngrams.fit(
                rows, settings["ngrams"], settings["min_count"], "tfidf" in settings["features"]
            )
            model.arrays.update(keys=ngrams.keys, idf=ngrams.idf)
        fit, _ = LEARNERS[str(job.model)]
        model.arrays.update(fit(x, targets, weights, settings), learner=np.array(job.model))
        if "scale" in model.arrays and len(targets) >= _MIN_ROWS_TO_CALIBRATE:
            # Margins become probabilities by a factor that a second, smaller fit finds on rows it left out.
            some = splits.sample(targets, _MAX_ROWS_TO_CALIBRATE, settings["seed"])
            groups = repeat_groups(job.train.take(some).texts)
            kept, held = (
                some[part] for part in splits.holdout(targets[some], groups, 0.25, settings["seed"])
            )
            if len(held) and set(targets[kept]) == set(targets):
                trial = fit(x[kept], targets[kept], weights[kept], settings)
                model.arrays["scale"] = np.array(
                    fit_scale(margins(trial, x[held]), targets[held], weights[held])
                )
        return model

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        _, predict = LEARNERS[str(self.arrays["learner"])]
        return predict(self.arrays, self._features(self._symbols(texts)))

    def save(self, folder: Path) -> None:
        words.save_words(folder, self.tokenizer, self.lexicon, self.vocabulary.words)
        np.savez(folder / _ARRAYS, allow_pickle=False, **self.arrays)

    @classmethod
    def load(cls, folder: Path, settings: Settings, facts: dict[str, int]) -> Self:
        with np.load(folder / _ARRAYS, allow_pickle=False) as arrays:
            return cls(*words.load_words(folder), settings, facts, dict(arrays))

    def _symbols(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Word ids or characters. Characters need jieba only if words are filtered out."""
        tokenizer = self.tokenizer
        if not self.settings["features"].startswith("char"):
            return [self.vocabulary.encode(tokenizer(text)) for text in texts]
        if tokenizer.stopwords or tokenizer.chinese_only or not tokenizer.punctuation:
            return [characters("".join(tokenizer(text)) or " ") for text in texts]
        return [characters(clean(text, tokenizer.strip_html) or " ") for text in texts]

    def _features(self, rows: Sequence[np.ndarray]) -> Matrix:
        if self.settings["features"] == "vectors":
            return np.stack([self.arrays["vectors"][ids].mean(axis=0) for ids in rows])
        return Ngrams(self.arrays["keys"], self.arrays["idf"], self.settings["ngrams"]).transform(rows)

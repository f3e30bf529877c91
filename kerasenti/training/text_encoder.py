"""Texts as arrays, for a Keras model that you compile and fit yourself."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from kerasenti.runtime import inputs
from kerasenti.runtime.batches import Sequences
from kerasenti.settings.declaring import declared
from kerasenti.settings.families import WordInputSettings
from kerasenti.support.errors import unknown
from kerasenti.training import trainer
from kerasenti.training.lengths import fixed_lengths
from kerasenti.training.small_corpus import with_automatic_choices


class TextEncoder:
    """Turns texts into padded token ids, and gives an embedding layer for them.

    The words, the lexicon and the word vectors are fitted just as a word network's are.

    Args:
        settings: A word network's settings of text, lexicon and vectors, such as `max_length`,
            `vocab_size`, `tokens`, `lexicon` and `embedding`. Here `embedding` is "cbow" by default.

    Attributes:
        length_: The length of every row of ids. By default 95% of the training texts fit in it.
        classes_: The distinct labels, sorted. A class's number is its place here.
        words_: The word of each id. Id 0 is padding, and id 1 is any unknown word.

    Example:
        >>> texts, labels = ["屏幕很好", "电池太差"], ["positive", "negative"]
        >>> encoder = TextEncoder(max_length=8, embedding="random").fit(texts, labels)
        >>> encoder.transform(texts).shape, encoder.class_numbers(labels).tolist()
        ((2, 8), [1, 0])
    """

    def __init__(self, **settings: Any) -> None:
        legal = [name for name in declared(WordInputSettings) if name != "class_weight"]
        for name in settings.keys() - legal:
            raise unknown("setting", name, legal)
        self.settings = settings

    def fit(self, texts: Iterable[str], labels: Iterable[Any]) -> Self:
        """Learn from training rows. Never give it test rows: their words would get vectors."""
        from kerasenti.training.word_network import WordInput

        # Any word network has these settings. Students look the ids up, so the default is whole words.
        settings = {"embedding": "cbow", **self.settings}
        job = with_automatic_choices(trainer.make_job("cnn", settings, (texts, labels)))
        self._input, self._classes = WordInput.fit(job), job.classes
        self._trainable = job.settings.train_embedding
        self.length_ = fixed_lengths(job.settings.max_length, self._input.lengths)[0]
        self.classes_ = np.array(job.classes.values)
        self.words_ = ["[PAD]", "[UNK]", *self._input.vocabulary.words]
        return self

    def transform(self, texts: Iterable[str]) -> np.ndarray:
        """Token ids of shape `(texts, length_)`, cut or padded at the end. Their mask is `ids > 0`."""
        self._require_fitted()
        documents = self._input.tokenizer.tokenize(inputs.texts(texts))
        rows = [self._input.vocabulary.encode(document[: self.length_]) for document in documents]
        if not rows:
            return np.zeros((0, self.length_), np.int32)
        return Sequences.of(rows, self.length_).pad(np.arange(len(rows)))[0]

    def class_numbers(self, labels: Iterable[Any]) -> np.ndarray:
        """The number of each label's class: the targets for Keras's `fit`."""
        self._require_fitted()
        return self._classes.numbers(list(labels))

    def embedding(self) -> Any:
        """A new `WordEmbedding` layer with the fitted vectors and lexicon weights. Make one per model."""
        self._require_fitted()
        return self._input.embedding(self._trainable)

    def _require_fitted(self) -> None:
        if not hasattr(self, "length_"):
            raise NotFittedError("This TextEncoder is not fitted: call fit with the training rows first.")

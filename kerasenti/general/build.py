"""From the recipe to the model: a word network and an NBSVM on character n-grams, stacked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from kerasenti.datasets import Classes
from kerasenti.general.examples import Example
from kerasenti.general.graph import exported
from kerasenti.general.network import fit_network
from kerasenti.general.word_vectors import pretrained_vectors
from kerasenti.general.written import CLASSES
from kerasenti.runtime.classical_predictor import ClassicalPredictor
from kerasenti.runtime.ngrams import Ngrams, unit_rows, with_values
from kerasenti.runtime.stack_predictor import Member, StackPredictor
from kerasenti.runtime.trained import TrainedModel
from kerasenti.runtime.word_predictor import WordPredictor
from kerasenti.support import progress
from kerasenti.text import Tokenizer, Vocabulary
from kerasenti.text.repeats import repeat_hashes

# Longer numbers may be someone's telephone or order number, so they stay out of the vocabulary.
_MAX_DIGITS = 4
_MIN_NGRAM_ROWS = 5


def build(recipe: Mapping[str, Any], examples: Sequence[Example]) -> TrainedModel:
    """The model that this recipe learns from these rows."""
    seen = np.unique(repeat_hashes(each.text for each in examples))
    examples = [each for each in examples if each.draws]
    sources = dict(Counter(each.source for each in examples))
    progress.say(f"Training on {len(examples):,} rows from {len(sources)} sources.")
    network, history = network_member(recipe, examples)
    linear = linear_member(recipe, examples)

    # The linear member knows only negative and positive. Each gets half of its log odds.
    from_linear = np.array([[0.5, 0, -0.5], [-0.5, 0, 0.5]])
    weights = np.vstack([recipe["stack"]["network"] * np.eye(3), recipe["stack"]["linear"] * from_linear])
    return TrainedModel(
        name="general",
        family="stack",
        predictor=StackPredictor([network, linear], weights, np.zeros(3)),
        settings={"seed": recipe["seed"]},
        given=[],
        facts={"rows": sources, "recipe": dict(recipe)},
        history=history,
        seen=seen,
        classes=Classes.of(CLASSES),
    )


def network_member(
    recipe: Mapping[str, Any], examples: Sequence[Example]
) -> tuple[Member, list[dict[str, float]]]:
    """The word network, and the record of its epochs."""
    settings, tokenizer = recipe["vocabulary"], Tokenizer()
    segmented = [tokenizer.segment(tokenizer.clean(each.text)) for each in examples]
    common = _common(segmented, settings["min_rows"])
    tokenizer = replace(tokenizer, whole_words=tuple(word for word in common if len(word) > 1))
    documents = [tokenizer.tokens(words) for words in segmented]
    characters = {token for token in chain.from_iterable(documents) if len(token) == 1}
    vocabulary = Vocabulary(sorted(characters.union(_common(documents, settings["min_rows"]))))

    vectors = pretrained_vectors(
        vocabulary.words, settings["sentence_encoder"], settings["character_encoder"]
    )
    vectors = np.pad(vectors, [(len(vocabulary) - len(vectors), 0), (0, 0)])  # For padding and unknown words.
    token_ids = [vocabulary.encode(document) for document in documents]
    network, history = fit_network(examples, token_ids, vectors, recipe["network"], recipe["seed"])

    facts = {"max_length": recipe["network"]["max_length"], "vocab_size": len(vocabulary.words)}
    predictor = WordPredictor.of((tokenizer, {}, vocabulary), exported(network), "max", facts)
    return Member(predictor, "words", {"max_length": "max"}, facts), history


def linear_member(recipe: Mapping[str, Any], examples: Sequence[Example]) -> Member:
    """NBSVM (Wang and Manning, 2012) for negative against positive, on the most telling n-grams."""
    settings, polar = recipe["linear"], [each for each in examples if each.label != "neutral"]
    is_positive = np.array([each.label == "positive" for each in polar])
    draws = np.array([each.draws for each in polar], np.float32)
    predictor = ClassicalPredictor(Tokenizer(), {}, Vocabulary([]), "char-tfidf", settings["ngrams"])
    symbols = predictor.symbols([each.text for each in polar])
    ngrams, counts = Ngrams.fit(symbols, settings["ngrams"], _MIN_NGRAM_ROWS, tfidf=False)

    presence = with_values(counts, np.ones_like(counts.data)).T
    positive, negative = (presence @ (draws * rows) + 1 for rows in (is_positive, ~is_positive))
    ratios = np.abs(np.log(positive / positive.sum() * negative.sum() / negative))
    kept = np.sort(np.argsort(-ratios * np.log(positive + negative), kind="stable")[: settings["features"]])
    # The log-count ratios take the place of the inverse document frequencies.
    idf, counts = np.sqrt(ratios[kept]).astype(np.float32), counts[:, kept]
    x = unit_rows(with_values(counts, (1 + np.log(counts.data)) * idf[counts.indices]))

    svm = LinearSVC(C=settings["C"], dual=True, tol=0.01, random_state=recipe["seed"]).fit(
        x, is_positive, draws
    )
    sides = np.array([-1, 1], np.float32)
    predictor.arrays.update(
        keys=ngrams.keys[kept],
        idf=idf,
        coefficients=svm.coef_.T.astype(np.float32) * sides,
        intercepts=svm.intercept_ * sides,
        scale=np.array(2.0),
        learner=np.array("svm"),
    )
    return Member(predictor, "classical", {"features": "char-tfidf", "ngrams": settings["ngrams"]}, {})


def _common(documents: Sequence[Sequence[str]], min_rows: int) -> list[str]:
    rows = Counter(chain.from_iterable(map(set, documents)))
    return sorted(
        word
        for word, count in rows.items()
        if count >= min_rows and sum(map(str.isdigit, word)) <= _MAX_DIGITS
    )

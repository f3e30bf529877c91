"""word2vec (Mikolov et al., 2013) and fastText (Bojanowski et al., 2017), compiled by Numba.

This trains the vectors where gensim is not installed, and its constants are gensim's defaults. In all three
methods, the mean of some input vectors learns to tell target words from randomly drawn ones:

    method     inputs                                  targets
    cbow       the words around a word                 the word
    skipgram   a word                                  the words around it
    fasttext   a word and its character n-grams        the words around it
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np

from kerasenti.vectors.subwords import input_rows
from kerasenti.vectors.token_stream import BOUNDARY, TokenStream

_WINDOW = 5
_NEGATIVES = 5
_SUBSAMPLING = 1e-3
_FIRST_RATE, _LAST_RATE = 0.025, 0.0001
_NOISE_EXPONENT = 0.75
_LARGEST_LOGIT = 8
_SIGMOIDS = 1 / (1 + np.exp(-np.linspace(-_LARGEST_LOGIT, _LARGEST_LOGIT, 2048, dtype=np.float32)))

_compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


class _Model(NamedTuple):
    inputs: np.ndarray  # A row for each word, and then for each n-gram.
    outputs: np.ndarray  # A row for each word.
    parts: np.ndarray  # The input rows of word w are parts[starts[w] : starts[w + 1]].
    starts: np.ndarray
    noise: np.ndarray  # Negative samples are drawn from this list of words.


def fit(stream: TokenStream, method: str, width: int, seed: int, epochs: int, workers: int) -> np.ndarray:
    """A vector for each of the stream's words. Several workers update the model without locks."""
    parts, starts = input_rows(stream.words, with_ngrams=method == "fasttext")
    inputs = np.random.default_rng(seed).random((parts.max() + 1, width), np.float32)
    inputs -= 0.5
    inputs *= 2 / width
    model = _Model(
        inputs, np.zeros((len(stream.words), width), np.float32), parts, starts, _noise(stream.counts)
    )
    # Frequent words are often skipped. The last entry keeps every boundary.
    relative = stream.counts / (_SUBSAMPLING * stream.counts.sum())
    kept_share = np.append((np.sqrt(relative) + 1) / relative, 1)
    steps = epochs * len(stream)

    def learn(step: int) -> None:
        rng, words = np.random.default_rng([seed, step]), stream.chunk(step % len(stream))
        words = words[rng.random(len(words)) < kept_share[words]]
        windows = rng.integers(1, _WINDOW + 1, len(words))
        rate = float(np.interp(step, [0, steps], [_FIRST_RATE, _LAST_RATE]))
        _learn(model, words, windows, method == "cbow", rate, int(rng.integers(len(model.noise))))

    with ThreadPoolExecutor(workers) as pool:
        for _ in pool.map(learn, range(steps)):
            pass
    return _word_means(model)


def _noise(counts: np.ndarray) -> np.ndarray:
    """A shuffled list in which each word's share is proportional to count ** 0.75."""
    weights = counts**_NOISE_EXPONENT
    copies = np.ceil(weights / weights.sum() * max(1_000_000, 20 * len(counts))).astype(int)
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts), dtype=np.int32), copies))


@_compiled
def _learn(
    model: _Model, words: np.ndarray, windows: np.ndarray, cbow: bool, rate: float, drawn: int
) -> None:
    """One step of gradient descent for each word. `drawn` is the place reached in the noise.

    The loops over a vector's dimensions are written out, because Numba then makes them SIMD instructions.
    """
    inputs, outputs, parts, starts, noise = model
    width = inputs.shape[1]
    hidden, gradient = np.empty(width, np.float32), np.empty(width, np.float32)
    around = np.empty(2 * _WINDOW, np.int64)
    samples = np.empty(2 * _WINDOW * (1 + _NEGATIVES), np.int64)
    steps = np.empty(len(samples), np.float32)
    for place, word in enumerate(words):
        size = _context(words, place, windows[place], around)
        if not size:
            continue
        if cbow:
            rows, targets = around[:size], words[place : place + 1]
        else:
            rows, targets = parts[starts[word] : starts[word + 1]], around[:size]
        _mean(inputs, rows, hidden)

        # The samples are the targets, and then the negatives of each.
        count = len(targets)
        for number in range(count):
            samples[number] = targets[number]
        for target in targets:
            for _ in range(_NEGATIVES):
                drawn = drawn + 1 if drawn + 1 < len(noise) else 0
                if noise[drawn] != target:
                    samples[count] = noise[drawn]
                    count += 1

        # Logistic regression: the step for a sample is rate * (label - sigmoid(logit)).
        for number in range(count):
            sample, logit = samples[number], np.float32(0)
            for i in range(width):
                logit += hidden[i] * outputs[sample, i]
            steps[number] = logit
        for number in range(count):
            steps[number] = rate * ((number < len(targets)) - _sigmoid(steps[number]))
        gradient.fill(0)
        for number in range(count):
            sample, step = samples[number], steps[number]
            for i in range(width):
                gradient[i] += step * outputs[sample, i]
                outputs[sample, i] += step * hidden[i]
        for row in rows:
            for i in range(width):
                inputs[row, i] += gradient[i]


@_compiled
def _context(words: np.ndarray, place: int, window: int, around: np.ndarray) -> int:
    """Put the document's words within `window` of `place` in `around`, and return their number."""
    size = 0
    if words[place] != BOUNDARY:
        for direction in (-1, 1):
            for distance in range(1, window + 1):
                other = place + direction * distance
                if other < 0 or other >= len(words) or words[other] == BOUNDARY:
                    break
                around[size] = words[other]
                size += 1
    return size


@_compiled
def _sigmoid(logit: float) -> float:
    """Looked up in a table, as in the original word2vec."""
    place = int((logit + _LARGEST_LOGIT) * (len(_SIGMOIDS) / (2 * _LARGEST_LOGIT)))
    return _SIGMOIDS[min(max(place, 0), len(_SIGMOIDS) - 1)]


@_compiled
def _mean(table: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    share = np.float32(1 / len(rows))
    out.fill(0)
    for row in rows:
        for i in range(len(out)):
            out[i] += share * table[row, i]


@_compiled
def _word_means(model: _Model) -> np.ndarray:
    """A word's final vector is the mean of its parts."""
    vectors = np.empty_like(model.outputs)
    for word in range(len(vectors)):
        _mean(model.inputs, model.parts[model.starts[word] : model.starts[word + 1]], vectors[word])
    return vectors

"""Training rates beside tuned PyTorch and plain Keras, in CPU time on one thread.

    python benchmarks/training.py                        # a whole epoch of each network
    python benchmarks/training.py slcabg --steps 60      # the epoch's first 60 batches
    python benchmarks/training.py --plain-keras

kerasenti and PyTorch train on the same batches, in the same order.
"""

import argparse
import time
from typing import Any

import numpy as np
from measuring import in_new_process, use_one_thread
from workloads import CORPUS, NETWORKS, SHARED, sample, targets_of

from kerasenti.datasets.word_lists import fixed_lexicon, stop_list
from kerasenti.runtime.batches import WHOLE_REVIEW, like_length
from kerasenti.text import Tokenizer, Vocabulary

WARM_UP = 5  # Steps that are not timed, since they compile.
PLAIN_TOKENS = 1000  # Plain Keras is timed over about this many tokens of length, and two steps or more.


def kerasenti_seconds(texts: list[str], targets: np.ndarray, steps: int, **settings: Any) -> float:
    from kerasenti import SentimentClassifier
    from kerasenti.backend import keras
    from kerasenti.support import progress

    class Clock(keras.callbacks.Callback):
        def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
            if batch + 1 == WARM_UP:
                self.started = time.process_time()
            if batch + 1 == steps:
                raise _Finished(time.process_time() - self.started)

    try:
        with progress.silenced():
            SentimentClassifier(**settings, callbacks=[Clock()]).fit(texts, targets)
    except _Finished as finished:
        return finished.args[0]
    raise AssertionError("kerasenti made fewer batches than the baseline.")


class _Finished(BaseException):
    """Ends the fit, and carries its time out: a fit uses its own copy of each callback."""


def pytorch_seconds(*arguments: Any, bfloat16: bool) -> float | None:
    from baselines import pytorch_training

    if bfloat16 and not pytorch_training.has_bfloat16():
        return None
    return pytorch_training.cpu_seconds(*arguments, WARM_UP, bfloat16)


def plain_keras_rate(*arguments: Any, length: int) -> float:
    from baselines import plain_keras

    return plain_keras.reviews_a_second(*arguments, length, max(2, PLAIN_TOKENS // length))


def main(models: list[str], steps: int | None, plain_keras: bool) -> None:
    use_one_thread()
    corpus = sample(CORPUS)
    tokenizer = Tokenizer(tuple(fixed_lexicon("dutir")), stop_list("stopwords-yang"), chinese_only=True)
    documents, targets = tokenizer.tokenize(corpus.texts), targets_of(corpus)
    vocabulary = Vocabulary.fit(documents, SHARED["vocab_size"])

    for model in models:
        settings = NETWORKS[model]
        limit = WHOLE_REVIEW if settings["max_length"] == "max" else settings["max_length"]
        rows = [vocabulary.encode(document[:limit]) for document in documents]
        lengths = np.array([len(row) for row in rows])
        # The batches of kerasenti's first epoch with seed 0.
        batches = like_length(lengths, SHARED["batch_size"], np.random.default_rng([0, 0]))
        batches = batches[: WARM_UP + steps] if steps else batches
        timed = np.concatenate(batches[WARM_UP:])
        print(f"{model}: {len(timed):,} reviews of {lengths[timed].mean():.1f} words on average", flush=True)

        data = model, (len(vocabulary), settings["embedding_dim"]), rows, targets
        rates = {}
        for precision in ("float32", "bfloat16"):
            theirs = in_new_process(pytorch_seconds, *data, batches, bfloat16=precision == "bfloat16")
            if theirs is None:
                print(f"  {precision}: this processor does not have it")
                continue
            ours = in_new_process(
                kerasenti_seconds,
                corpus.texts,
                targets,
                len(batches),
                model=model,
                precision=precision,
                **settings,
            )
            rates[precision] = len(timed) / ours
            print(
                f"  {precision}: kerasenti {rates[precision]:,.0f} a second, "
                f"tuned PyTorch {len(timed) / theirs:,.0f}: {theirs / ours:.2f}x",
                flush=True,
            )
        if plain_keras:
            mean = [round(lengths.mean())] if settings["max_length"] == "max" else []
            for length in (int(lengths.max()), *mean):
                rate = in_new_process(plain_keras_rate, *data, length=length)
                print(
                    f"  plain Keras at length {length}: {rate:,.1f}: {rates['float32'] / rate:.1f}x",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", choices=list(NETWORKS))
    parser.add_argument("--steps", type=int, help="Time only this many batches.")
    parser.add_argument("--plain-keras", action="store_true", help="Also time plain Keras.")
    given = parser.parse_args()
    main(given.models or list(NETWORKS), given.steps, given.plain_keras)

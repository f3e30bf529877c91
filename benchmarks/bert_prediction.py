"""Prediction with a BERT checkpoint beside PyTorch `transformers`, in CPU time on one thread.

    kerasenti train cars --model bert-bigru --out checkpoints/bert
    python benchmarks/bert_prediction.py checkpoints/bert --rows 300

It also compares the checkpoint's scores with those of the same weights in Keras, which are exact.
"""

import argparse
import time

import numpy as np
from measuring import in_new_process, use_one_thread
from workloads import sample

from kerasenti.training.loading import load_model

ALONE = 20  # This many reviews are also scored one at a time.


def kerasenti_side(checkpoint: str, texts: list[str]) -> tuple[float, np.ndarray, np.ndarray]:
    """Reviews a second once loaded, the scores, and the first reviews' scores when each is alone."""
    model = load_model(checkpoint)
    alone = np.concatenate([model.predict_proba([text]) for text in texts[:ALONE]])
    started = time.process_time()
    scores = model.predict_proba(texts)
    return len(texts) / (time.process_time() - started), scores, alone


def keras_scores(checkpoint: str, texts: list[str]) -> np.ndarray:
    from kerasenti.training.keras_network import KerasNetwork
    from kerasenti.training.network_files import keras_model

    model = load_model(checkpoint)
    model.predictor.network = KerasNetwork(keras_model(model.predictor.network))
    return model.predict_proba(texts)


def transformers_rate(name: str, texts: list[str]) -> float:
    from baselines import transformers_bert

    return transformers_bert.reviews_a_second(name, texts)


def main(checkpoint: str, corpus: str, rows: int) -> None:
    use_one_thread()
    texts = sample(corpus, rows).texts
    ours, scores, alone = in_new_process(kerasenti_side, checkpoint, texts)
    theirs = in_new_process(transformers_rate, load_model(checkpoint).settings["bert"], texts)
    print(f"kerasenti {ours:.1f} reviews a second, transformers {theirs:.1f}: {ours / theirs:.2f}x")
    print(
        f"Alone or in a batch, scores differ by up to {np.abs(scores[:ALONE] - alone).max():.1e}", flush=True
    )

    exact = in_new_process(keras_scores, checkpoint, texts)
    differences, changed = np.abs(scores - exact).max(axis=1), scores.argmax(axis=1) != exact.argmax(axis=1)
    print(
        f"From Keras's scores they differ by {differences.mean():.4f} on average, and by up to "
        f"{differences.max():.4f}. {changed.sum()} of {len(texts)} predictions differ."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkpoint")
    parser.add_argument("--corpus", default="cars")
    parser.add_argument("--rows", type=int, default=1000)
    given = parser.parse_args()
    main(given.checkpoint, given.corpus, given.rows)

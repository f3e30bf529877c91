"""A sweep of 12 points by 3 folds, from text to figures, beside a tuned PyTorch script. In wall-clock time.

    python benchmarks/sweep.py                 # all of online-shopping
    python benchmarks/sweep.py --rows 3000

Both sides train SLCABG for one epoch in float32, use all the cores, and are timed from their start.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import command, in_new_process
from workloads import CORPUS, NETWORKS, sample, targets_of, write_csv

from kerasenti.datasets.word_lists import fixed_lexicon, stop_list

VOCAB_SIZE, VOCAB_SIZES = 12_000, [1000, 2000, 3000, 4000, 6000, 12_000]
DROPOUT, DROPOUTS = 0.4, [0.1, 0.2, 0.3, 0.5, 0.6, 0.7]


def pytorch_accuracy(*arguments: Any) -> float:
    from baselines import pytorch_sweep

    return pytorch_sweep.run(*arguments)


def main(rows: int | None, folder: Path) -> None:
    corpus = sample(CORPUS, rows)
    write_csv(folder / "reviews.csv", corpus)
    settings = NETWORKS["slcabg"] | {"model": "slcabg", "max_length": "mean", "precision": "float32"}
    settings |= {"vocab_size": VOCAB_SIZE, "dropout": DROPOUT}
    lines = [
        f"corpus = {json.dumps(str(folder / 'reviews.csv'))}",
        "folds = 3",
        "[settings]",
        *(f"{name} = {json.dumps(value)}" for name, value in settings.items()),
        "[sweep]",
        f"vocab_size = {VOCAB_SIZES}",
        f"dropout = {DROPOUTS}",
    ]
    (folder / "sweep.toml").write_text("\n".join(lines), encoding="utf-8")
    ours = command("study", folder / "sweep.toml", "--out", folder / "study")
    accuracy = pd.read_csv(folder / "study" / "results.csv")["accuracy"].mean()
    print(f"{len(corpus):,} rows. kerasenti: {ours}, mean accuracy {accuracy:.1%}", flush=True)
    print(f"The same study again: {command('study', folder / 'sweep.toml', '--out', folder / 'study')}")

    points = [(size, DROPOUT) for size in VOCAB_SIZES] + [(VOCAB_SIZE, dropout) for dropout in DROPOUTS]
    words = fixed_lexicon("dutir"), set(stop_list("stopwords-yang"))
    started = time.perf_counter()
    accuracy = in_new_process(pytorch_accuracy, corpus.texts, targets_of(corpus), *words, points, folder)
    seconds = time.perf_counter() - started
    print(f"Tuned PyTorch: {seconds:,.1f} s, mean accuracy {accuracy:.1%}: {seconds / ours.seconds:.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, help="Use a sample of this size.")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().rows, Path(scratch))
